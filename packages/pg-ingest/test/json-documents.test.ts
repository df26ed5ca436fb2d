import { Readable } from 'node:stream';
import { usePostgres } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JsonSplitter } from '../src/input/json-document.ts';
import { scanAll, tableIn, useFiles } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const read = (text, options = {}) => scanAll(file(text, 'data.json'), options);
const RECORDS = [
  { id: 1, sku: 'a' },
  { id: 2, sku: 'b' },
];
const ROWS = [
  [1n, 'a'],
  [2n, 'b'],
];
const ARRAY = JSON.stringify(RECORDS);

describe('a JSON array', () => {
  it.each([
    ['a stream', () => Readable.from([...ARRAY])],
    ['bytes', () => new TextEncoder().encode(ARRAY)],
    ['an indented file', () => file(JSON.stringify(RECORDS, null, 2), 'data.json')],
    ['UTF-16', () => Buffer.from(`\uFEFF${ARRAY}`, 'utf16le')],
  ])('gives its records from %s', async (_, input) => {
    expect((await scanAll(input())).rows).toEqual(ROWS);
  });

  it('may be empty, unlike its file', async () => {
    expect((await read('[]')).rows).toEqual([]);
    await expect(read('')).rejects.toMatchObject({ code: 'FILE_EMPTY' });
  });

  it('is refused wherever it is cut off', async () => {
    for (let length = 1; length < ARRAY.length; length++)
      await expect(read(ARRAY.slice(0, length))).rejects.toThrow('cut off');
  });

  it('names the line of a bad record, and may leave it out', async () => {
    const text = '[\n\n {"id": 1},\n {"id": 2,\n  "x": 3},\n 7,\n {"id": 4}\n]';
    await expect(read(text)).rejects.toThrow('line 6');
    const { rows, report } = await read(text, { maxRejects: 1 });
    expect([rows.length, report.rejects]).toMatchObject([3, [{ line: 6, record: '7' }]]);
  });

  it('gives the same items as JSON.parse, wherever its chunks end', () => {
    const cases = [
      fc.array(fc.jsonValue()),
      fc.jsonValue(),
      fc.nat(2),
      fc.integer({ min: 1, max: 9 }),
    ];
    const property = fc.property(...cases, (items, other, indent, step) => {
      const document = { before: other, 'é"': { items }, after: other };
      const bytes = Buffer.from(JSON.stringify(document, null, indent));
      const splitter = new JsonSplitter('data.json', 'é".items');
      const chunks = [];
      for (let at = 0; at < bytes.length; at += step)
        chunks.push(Buffer.from(splitter.push(bytes.subarray(at, at + step))));
      splitter.end();
      const texts = Buffer.concat(chunks)
        .toString()
        .split(/\n+(?=[^\s])/)
        .filter((text) => text.trim());
      expect(JSON.stringify(texts.map((text) => JSON.parse(text)))).toBe(JSON.stringify(items));
    });
    fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

describe('records inside a document', () => {
  const WRAPPED = `{"count":2,"result":{"items":${ARRAY}}}`;

  it('must be asked for', async () => {
    await expect(read(WRAPPED)).rejects.toMatchObject({
      code: 'LAYOUT_AMBIGUOUS',
      message: expect.stringContaining("records: 'result.items'"),
    });
    await expect(read('{"data":[]}')).rejects.toThrow("records: 'data'");
    expect((await read(WRAPPED, { format: 'jsonl' })).rows).toHaveLength(1);
    expect((await read(`${WRAPPED}\n${WRAPPED}`)).rows).toHaveLength(2);
  });

  it.each([
    [WRAPPED, 'result.items'],
    [WRAPPED, '$.result.items[*]'],
    [`[{"page":1},${ARRAY}]`, '1'],
    ['{"data":[{"id":1,"sku":"a"}]}\n{"data":[{"id":2,"sku":"b"}]}', 'data'],
  ])('are found in %s at %s', async (text, records) => {
    expect((await read(text, { records })).rows).toEqual(ROWS);
  });

  it('must be in every document', async () => {
    await expect(read(WRAPPED, { records: 'data' })).rejects.toThrow('records at "result.items"');
    const pages = `{"data":${ARRAY}}\n{"error":"busy"}`;
    await expect(read(pages, { records: 'data' })).rejects.toThrow('no array at "data"');
  });
});

describe.skipIf(!server)('a load of JSON', () => {
  it('lets the last record of a key win, though all are on one line', async () => {
    const table = tableIn(server.url);
    const text = '{"data":[{"id":1,"n":1},{"id":2,"n":2},{"id":1,"n":3}]}';
    await table.loadFrom(file(text, 'a.json'), { records: 'data', key: ['id'] });
    expect(await table.rows()).toEqual(['1|3', '2|2']);
  });

  it('has the same exact numbers as a scan', async () => {
    const table = tableIn(server.url);
    const path = file('{"price":1.10}\n{"price":20.25}\n', 'a.jsonl');
    await table.loadFrom(path);
    const { rows, types } = await scanAll(path);
    expect([await table.rows(), rows.flat()]).toEqual([
      ['1.10', '20.25'],
      ['1.10', '20.25'],
    ]);
    expect(types).toEqual({ price: 'decimal128(18,2)' });
  });
});

describe('a path of records', () => {
  it('is refused for delimited text, but not for JSON under such a name', async () => {
    await expect(scanAll(file('id\n1\n'), { records: 'data' })).rejects.toMatchObject({
      code: 'OPTION_INVALID',
      message: expect.stringContaining('data.csv is not one'),
    });
    const document = file(`{"data":${ARRAY}}`, 'export.txt');
    expect((await scanAll(document, { records: 'data' })).rows).toEqual(ROWS);
  });
});
