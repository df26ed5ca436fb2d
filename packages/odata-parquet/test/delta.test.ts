import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useTempDir } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scanEntitySet } from '../src/index.ts';
import {
  edmx,
  QUICK,
  readParquet,
  rowsAt,
  rowsOfSource,
  run,
  spoil,
  useService,
  useVendor,
} from './support.ts';

const tempDir = useTempDir();
const PATHS = { dataverse: 'people', graph: 'people/delta' };
const person = (code, name = code) => ({ code, name, age: 30 });

async function usePeople(vendor) {
  const properties = { code: 'String', name: 'String', age: 'Int32' };
  const people = { properties, rows: ['a', 'b', "o'c"].map((code) => person(code)) };
  const service = await useVendor(vendor, { people }, { pageSize: 2 });
  return { service, people, url: `${service.root}/${PATHS[vendor]}` };
}

async function changesAt(url, delta = true, options = {}) {
  const source = await scanEntitySet(url, { delta, ...QUICK, ...options });
  return { ...source, rows: await rowsOfSource(source) };
}

describe.each(['dataverse', 'graph'])('changes from %s', (vendor) => {
  it('are all rows at first, and then whole changed rows and deletions', async () => {
    const { service, url } = await usePeople(vendor);
    const first = await changesAt(url);
    expect(first.rows.map((row) => row._deleted)).toEqual([false, false, false]);
    service.put('people', { code: "o'c", age: 31 });
    service.remove('people', 'a');
    const second = await changesAt(url, first.deltaLink);
    expect(second.rows).toEqual([
      { code: "o'c", name: "o'c", age: 31, _deleted: false },
      { code: 'a', name: null, age: null, _deleted: true },
    ]);
    const third = await changesAt(url, second.deltaLink);
    expect(third.rows).toEqual([]);
    expect(third.metadata.toDict()).toEqual(first.metadata.toDict());
    expect(third.metadata.primaryKey).toEqual(['code']);
    expect((await changesAt(url, first.deltaLink, { metadata: first.metadata })).rows).toEqual(
      second.rows,
    );
  });

  it('keep a copy in step, with the last row of each key winning', async () => {
    const step = fc.tuple(fc.constantFrom('a', 'b', 'd', 'e'), fc.option(fc.nat(99), { freq: 3 }));
    const { service, people, url } = await usePeople(vendor);
    const copy = new Map();
    let link = true;
    for (const steps of fc.sample(fc.array(step, { maxLength: 6 }), { seed: 19, numRuns: 25 })) {
      for (const [code, age] of steps) {
        const isNew = !people.rows.some((row) => row.code === code);
        if (age === null) service.remove('people', code);
        else service.put('people', { ...(isNew && person(code)), code, age });
      }
      const { rows, deltaLink } = await changesAt(url, link);
      for (const { _deleted, ...row } of rows) copy.set(row.code, _deleted ? undefined : row);
      expect(new Set([...copy.values()].filter(Boolean))).toEqual(new Set(people.rows));
      link = deltaLink;
    }
  });

  it('refuse the link of another set', async () => {
    const set = { properties: { code: 'String', name: 'String' }, rows: [] };
    const { root } = await useVendor(vendor, { people: set, groups: set });
    const url = `${root}/${PATHS[vendor]}`;
    const { deltaLink } = await changesAt(url.replace('people', 'groups'));
    await expect(changesAt(url, deltaLink)).rejects.toThrow(/groups, and not those of \S+people/);
  });

  it('say to start afresh once the link has expired', async () => {
    const { service, url } = await usePeople(vendor);
    const { deltaLink } = await changesAt(url);
    service.remove('people', 'a');
    service.expireDeltaLinks();
    await expect(changesAt(url, deltaLink)).rejects.toMatchObject({
      code: 'DELTA_EXPIRED',
      message: expect.stringMatching(/Start afresh.*overwrite/),
    });
  });
});

describe('changes', () => {
  it('are marked at a delta address even without the option, and refused at any other', async () => {
    const { service, url } = await usePeople('graph');
    const { deltaLink } = await changesAt(url);
    service.remove('people', 'a');
    expect(await rowsAt(deltaLink)).toMatchObject([{ code: 'a', _deleted: true }]);
    spoil(service, /people$/, { body: '{"value":[{"code":"a","@removed":{}}]}' });
    await expect(rowsAt(`${service.root}/people`)).rejects.toThrow(/deleted row.*delta: true/);
  });

  it('do not take a 404 for a deletion while the row can be found', async () => {
    const { service, url } = await usePeople('graph');
    const { deltaLink } = await changesAt(url);
    service.put('people', { code: 'b', age: 5 });
    spoil(service, /people\/b/, { status: 404 });
    expect((await changesAt(url, deltaLink)).rows).toEqual([
      { ...person('b'), age: 5, _deleted: false },
    ]);
  });

  it('read a key of several parts from an entity id, and pass over links', async () => {
    const type = `<EntityType Name="L"><Key><PropertyRef Name="n"/><PropertyRef Name="c"/></Key>
      <Property Name="n" Type="Edm.Int64"/><Property Name="c" Type="Edm.String"/><Property Name="v" Type="Edm.Int32"/></EntityType>`;
    const value = [
      { '@odata.context': '#Lines/$deletedEntity', id: "Lines(c='a,''b)',n=9007199254740993)" },
      { '@odata.context': '#Lines/$link', source: 'x', target: 'y' },
      { '@id': "Lines(n=2,c='z')", v: 7 },
    ];
    const { url } = await useService({
      '/$metadata': edmx(type, { Lines: 'N.L' }),
      '/Changes': { value, '@deltaLink': 'Changes?2' },
      "/Lines(n=2,c='z')": { n: 2, c: 'z', v: 7 },
    });
    expect((await changesAt(`${url}/Lines`, `${url}/Changes`)).rows).toEqual([
      { n: 9007199254740993n, c: "a,'b)", v: null, _deleted: true },
      { n: 2n, c: 'z', v: 7, _deleted: false },
    ]);
  });

  it.each([
    ['an annotation', 'v_Label', 'v@A.Label', '', { annotations: ['A.*'] }],
    ['a property of an open type', 'extra', 'extra', 'OpenType="true"', {}],
    ['a property that is not selected', 'w', 'w', '', { select: ['v'] }],
  ])('keep the column of %s on the day that it is cleared', async (_, column, sent, open, more) => {
    const type = `<EntityType Name="L" ${open}><Key><PropertyRef Name="n"/></Key><Property Name="n" Type="Edm.Int32"/>
      <Property Name="v" Type="Edm.Int32"/><Property Name="w" Type="Edm.String"/></EntityType>`;
    const cleared = { n: 1, v: null, ...(column !== 'w' && { w: null }) };
    const { url } = await useService({
      '/$metadata': edmx(type, { Lines: 'N.L' }),
      '/Lines': { value: [{ n: 1, v: 7, w: 'x', [sent]: 'x' }], '@deltaLink': 'Changes' },
      '/Changes': { value: [cleared], '@deltaLink': 'Changes' },
    });
    await expect(changesAt(`${url}/Lines`, true, more)).rejects.toMatchObject({
      code: 'OPTION_INVALID',
      message: expect.stringContaining(`types: { ${column}: 'string' }`),
    });
    const options = { ...more, types: { [column]: 'string' } };
    const first = await changesAt(`${url}/Lines`, true, options);
    const second = await changesAt(`${url}/Lines`, first.deltaLink, options);
    expect([first.rows[0][column], second.rows[0][column]]).toEqual(['x', null]);
    expect(second.metadata.toDict()).toEqual(first.metadata.toDict());
  });

  it.each([
    ['an opaque link', 'a', 'b', () => '/changes'],
    ['the link of a nested set', 'a(1)/items', 'a(2)/items', (path) => `/${path}`],
    ['a link that spells the key otherwise', 'a(1)/items', 'a(2)/items', () => '/a(7)/items'],
  ])('take %s only for the set that gave it', async (_, own, other, linkOf) => {
    const type = `<EntityType Name="L"><Key><PropertyRef Name="n"/></Key><Property Name="n" Type="Edm.Int32"/>
      <NavigationProperty Name="items" Type="Collection(N.L)"/></EntityType>`;
    const link = `${linkOf(own)}?t=1`;
    const { url } = await useService({
      '/$metadata': edmx(type, { a: 'N.L', b: 'N.L' }),
      [`/${own}`]: { value: [], '@deltaLink': link },
      [link]: { value: [{ n: 5 }], '@deltaLink': link },
    });
    const { deltaLink } = await changesAt(`${url}/${own}`);
    expect((await changesAt(`${url}/${own}`, deltaLink)).rows).toMatchObject([{ n: 5 }]);
    for (const options of [{}, { inferTypes: true, key: ['n'] }]) {
      await expect(changesAt(`${url}/${other}`, deltaLink, options)).rejects.toThrow(
        `of ${url}/${own}, and not those of ${url}/${other}`,
      );
    }
  });

  it('fail where the service does not track them', async () => {
    const { service } = await usePeople('webApi');
    await expect(changesAt(`${service.root}/people`)).rejects.toThrow('no delta link');
  });

  it('leave their link in --delta-out only after a run that succeeds', async () => {
    const { service, url } = await usePeople('dataverse');
    const cwd = tempDir();
    const get = (...flags) => run(['get', url, '--out', 'a.parquet', ...flags], { cwd });
    await get('--delta-out', 'link');
    const link = readFileSync(join(cwd, 'link'), 'utf8');
    service.remove('people', 'b');
    expect(JSON.parse((await get('--delta', link, '--json')).stdout).deltaLink).toMatch(/token=1$/);
    expect((await readParquet(cwd, 'a.parquet')).rows).toMatchObject([
      { code: 'b', _deleted: true },
    ]);
    expect((await get('--delta', '', '--delta-out', 'next')).code).toBe(2);
    expect(existsSync(join(cwd, 'next'))).toBe(false);
    service.requests.length = 0;
    expect((await get('--delta-out', 'absent/link')).stderr).toContain('OUTPUT_INVALID');
    expect(service.requests).toEqual([]);
  });
});
