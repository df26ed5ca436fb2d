import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { LakekitError, Metadata } from '../src/index.ts';
import { readDocument, redact, registerSecret, warn } from '../src/internal/runtime.ts';

const tempDir = useTempDir();

describe('redaction', () => {
  it.each([
    ['postgres://ann:pw@db/shop', 'postgres://ann:***@db/shop'],
    ['postgres://ann:12/a#b@c@db/shop', 'postgres://ann:***@db/shop'],
    ['/data/postgres:/ann:pw@db', '/data/postgres:/ann:***@db'],
    ['http://ann:pw@proxy:3128', 'http://ann:***@proxy:3128'],
    ['host=db password=pw user=ann', 'host=db password=*** user=ann'],
    ['https://h/f?X-Amz-Signature=ab12&x=1', 'https://h/f?X-Amz-Signature=***&x=1'],
    ['https://h/f?key=ab12&dl=1&code=cd34', 'https://h/f?key=***&dl=1&code=***'],
    ['htps:/h/f?$top=1 &x-pass.id=ab12cd34', 'htps:/h/f?$top=1 &x-pass.id=***'],
    ["option '--to=h/f?hash=ab12cd34'", "option '--to=h/f?hash=***'"],
    ['sent Bearer eyJhbGciOiJIUzI1NiJ9.e30', 'sent Bearer ***'],
  ])('masks %s', (text, masked) => {
    expect(redact(text)).toBe(masked);
  });

  it.each([
    'http://127.0.0.1:8080/Sales?$filter=Id eq @id&$skiptoken=40',
    'http://127.0.0.1:8080/Sales?@id=1',
    'postgres://db/shop?sslmode=verify-full&%24skiptoken=1234567',
    's3://bucket/key=1/code=NL/',
    's3://bucket/mail=ann@example.org/',
    'Write postgres://USER:PASSWORD@HOST:5432/DATABASE',
  ])('leaves %s', (text) => {
    expect(redact(text)).toBe(text);
  });

  it('masks a registered secret in errors and warnings, however it is escaped', () => {
    registerSecret('open "sesame"');
    const text = 'open "sesame", open%20%22sesame%22 and open \\"sesame\\"';
    expect(inspect(new LakekitError('X', text, text))).not.toContain('sesame');
    const warnings = [];
    warn({ onWarning: ({ message }) => warnings.push(message) }, 'X', text);
    expect(warnings).toEqual(['***, *** and ***']);
  });
});

describe('a settings file with a syntax error', () => {
  it.each([
    ['a.yaml', 'name: x\ntoken: hunter22: [\n'],
    ['b.yaml', 'name: x\ntoken: "hunter22\n  x" y'],
    ['c.yaml', 'name: x\ntoken: |hunter22\n'],
    ['d.yaml', 'name: x\ntoken: *hunter22\n'],
    ['e.json', '{\n"token": hunter22 }'],
    ['f.json', '{"name": "a long enough name",\n"token": "hunter22", "x": oops, "y": 1234567890 }'],
    ['g.json', '{\n"token": "hunter22" "x": 1}'],
  ])('is refused without an excerpt: %s', async (name, text) => {
    const file = join(tempDir(), name);
    writeFileSync(file, text);
    const error = await readDocument(file).catch((error) => error);
    expect(error.code).toBe('SYNTAX_INVALID');
    expect(inspect(error, { depth: 9 })).not.toMatch(/hunter|ter22/);
    if (name !== 'd.yaml') expect(error.message).toMatch(/line [23]/);
  });
});

it('refuses YAML whose aliases expand without bounds', () => {
  const text = `list: &a [${Array(20_000).fill(1)}]\ncopies: [${Array(10_000).fill('*a')}]`;
  expect(() => Metadata.fromYaml(text)).toThrow('over 2 million values');
});
