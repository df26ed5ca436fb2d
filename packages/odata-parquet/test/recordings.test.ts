import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { conformanceData, runPython } from '@lakekit/testkit';
import { recordedV3Table, recordedV4Table } from '@lakekit/testkit/odata/index';
import { usePython, useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import {
  downloadCbsDataset,
  entitySetToParquet,
  getCbsTableInfo,
  searchCbsTables,
} from '../src/index.ts';
import {
  itemsMetadata,
  QUICK,
  readParquet,
  run,
  targetsOf,
  useCbs,
  useService,
} from './support.ts';

const DATA = conformanceData('odata');
const python = DATA && (await usePython());
const tempDir = useTempDir();
const textOf = (path) => readFileSync(join(DATA, path), 'utf8').replace(/^\ufeff/, '');
const jsonOf = (path) => JSON.parse(textOf(path));

/** Values as JSON.parse gives them, with no nulls, annotations or padding, and dates as numbers. */
function plain(value) {
  if (typeof value === 'bigint' || value instanceof Date) return Number(value);
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value === 'string') {
    const legacy = /^\/Date\((-?\d+)\)\/$/.exec(value);
    if (legacy) return Number(legacy[1]);
    if (/^\d{4}-\d\d-\d\dT/.test(value))
      return Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(value) ? value : `${value}Z`);
    return /^-?\d+\.\d+$/.test(value) ? Number(value) : value.trim();
  }
  if (typeof value !== 'object' || value === null) return value;
  const isData = ([key, item]) => item !== null && !/@|^__/.test(key) && !item.__deferred;
  const members = Object.entries(value).filter(isData);
  return Object.fromEntries(members.map(([key, item]) => [key.replace('.', '_'), plain(item)]));
}

async function expectSets(folder, sets) {
  for (const [set, rows] of Object.entries(sets)) {
    const found = plain((await readParquet(folder, `${set}.parquet`)).rows);
    expect(found, set).toEqual(plain(rows));
  }
}

/** Serves one recorded page with every address in it moved to loopback, and an empty next page. */
async function convert(name, page, metadata = undefined, query = '') {
  const routes = { '/svc/$metadata': metadata };
  const service = await useService(routes);
  const local = page.replace(/https?:\/\/[^"]*?\/(?=\$metadata|\w+\?[$%])/g, `${service.url}/svc/`);
  expect(local).not.toMatch(/(nextLink|__next|context)"\s*:\s*"https?:\/\/(?!127\.0\.0\.1)/);
  routes[`/svc/${name}`] = ({ target }) => (target.includes('skiptoken') ? { value: [] } : local);
  const out = join(tempDir(), 'out.parquet');
  await entitySetToParquet(`${service.url}/svc/${name}${query}`, { out, ...QUICK });
  return { ...(await readParquet(out)), service };
}

describe.skipIf(!DATA)('recordings of CBS', () => {
  it.each([false, true])(
    '82070ENG downloads by command ($metadata refused: %s)',
    async (refuseMetadata) => {
      const table = recordedV3Table(join(DATA, 'cbs-v3/resaved/82070ENG'));
      const cbs = await useCbs({ tables: [table], pageSize: 100, refuseMetadata });
      const out = tempDir();
      expect(await run(['cbs', table.id, '--out', out, '--root', cbs.roots.v3])).toMatchObject({
        code: 0,
      });
      await expectSets(join(out, table.id), { ...table.sets, TableInfos: [table.info] });
    },
  );

  it.each(['37789ksz', '80416ned', '82235NED', '82610NED', '83625NED', '83932NED', '85224NED'])(
    '%s downloads from v4, with labels, periods and a wide form',
    async (id) => {
      const table = recordedV4Table(join(DATA, 'cbs-v4/resaved', id));
      await useCbs({ tables: [table], pageSize: 1500, refuseMetadata: true });
      const { folder } = await downloadCbsDataset(id, {
        out: tempDir(),
        labels: true,
        periods: true,
        wide: true,
      });
      const { Observations, ...others } = table.sets;
      await expectSets(folder, {
        ...others,
        Properties: [{ ...table.info, ObservationCount: Observations.length }],
      });
      const long = (await readParquet(folder, 'Observations.parquet')).rows;
      expect(long.map((row) => ({ ...row, Id: Number(row.Id) }))).toMatchObject(Observations);
      expect(
        long.filter((row) => !row.Perioden_end || !row.Perioden_label || !row.Measure_label),
      ).toEqual([]);
      const keyOf = (row) => table.sets.Dimensions.map(({ Identifier }) => row[Identifier]).join();
      const wide = new Map(
        (await readParquet(folder, 'Wide.parquet')).rows.map((row) => [keyOf(row), row]),
      );
      expect(long.map((row) => wide.get(keyOf(row))[row.Measure])).toEqual(
        long.map((row) => row.Value),
      );
    },
  );

  it('83765NED has an empty set, and its untyped figures come on request', async () => {
    const table = recordedV3Table(join(DATA, 'cbs-v3/resaved/83765NED'));
    const UntypedDataSet = textOf('cbs-v3/resaved/81819NED/UntypedDataSet.ndjson')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const TypedDataSet = UntypedDataSet.map(({ ID }) => ({ ID }));
    await useCbs({ tables: [{ ...table, sets: { ...table.sets, UntypedDataSet, TypedDataSet } }] });
    const { folder } = await downloadCbsDataset(table.id, { out: tempDir(), untyped: true });
    await expectSets(folder, table.sets);
    expect((await readParquet(folder, 'UntypedDataSet.parquet')).rows).toEqual(UntypedDataSet);
  });

  it.each([
    'cbs-v3/wire/84489NED/TypedDataSet.json',
    'cbs-v4/transcribed/70072ned/Observations.json',
    'cbs-v4/resaved/_catalog.json',
  ])('%s converts as it was sent', async (path) => {
    expect(plain((await convert('Set', textOf(path))).rows)).toEqual(plain(jsonOf(path).value));
  });

  it('a service document gives its sets, and its addresses are not used', async () => {
    const document = textOf('cbs-v3/transcribed/70895ned/service-document.json');
    const routes = {
      '/70895ned': document.replaceAll('https://opendata.cbs.nl', 'http://127.0.0.1:9'),
    };
    for (const set of ['TableInfos', 'DataProperties']) routes[`/70895ned/${set}`] = { value: [] };
    const { sets } = await getCbsTableInfo('70895ned', { root: (await useService(routes)).url });
    expect(sets).toEqual(JSON.parse(document).value.map(({ name }) => name));
  });

  it('the catalogue is searched', async () => {
    const catalogue = textOf('cbs-v4/resaved/_catalog.json').replace('https://datasets.cbs.nl', '');
    const { url } = await useService({ '/Datasets': catalogue });
    const found = await searchCbsTables('prognose vruchtbaarheid generaties', { root: url });
    expect(found.map(({ id }) => id)).toContain('00375ned');
  });
});

describe.skipIf(!python)("statline-bq's output", () => {
  const LOAD = `
    import glob, json, pyarrow.parquet as pq
    files = {path.rsplit('_', 1)[1][:-8]: path for path in glob.glob(args['expected'] + '/*.parquet')}`;
  // A float32 is sent as its shortest text, which we keep and statline-bq rounds.
  const REBUILD = `${LOAD}
    import pyarrow as pa
    def as_sent(column):
        return column.cast(pa.string()).cast(pa.float64()) if column.type == pa.float32() else column
    def read(path):
        table = pq.read_table(path)
        return pa.table({name: as_sent(table[name]) for name in table.column_names})`;

  it.each([
    ['45012NED', 'v3', 44],
    ['83583NED', 'v3', 1],
    ['84799NED', 'v3', 2],
    ['83765NED', 'v4', 1],
  ])('for %s is ours too, but for the padding of keys', async (id, version, pages) => {
    const expected = join(DATA, 'expected/statline-bq', id);
    const columns = await runPython(
      `${REBUILD}
    result = {name: read(path).to_pydict() for name, path in files.items()}`,
      { expected },
    );
    const asRows = (set) => {
      const named = Object.entries(set).map(([name, values]) => [
        name.replace('odata_', 'odata.'),
        values,
      ]);
      const at = (row) => Object.fromEntries(named.map(([name, values]) => [name, values[row]]));
      return { length: named[0][1].length, at };
    };
    const sets = Object.fromEntries(
      Object.entries(columns).map(([name, set]) => [name, asRows(set)]),
    );
    if (version === 'v4') sets.Observations = [];
    const infoFile = readdirSync(expected).find((name) => name.endsWith('_Metadata.json'));
    const { ID, Identifier, Title, Modified } = jsonOf(`expected/statline-bq/${id}/${infoFile}`);
    const table = { id, version, info: { ID, Identifier, Title, Modified }, sets };
    const cbs = await useCbs({ tables: [table], refuseMetadata: version === 'v4' });
    const { folder } = await downloadCbsDataset(id, { out: tempDir(), odata: version });
    expect(targetsOf(cbs, /\/(TypedDataSet|Observations)($|\?)/)).toHaveLength(pages);
    const differing = await runPython(
      `${REBUILD}
    result = []
    for name, path in files.items():
        theirs, ours = read(path), pq.read_table(f"{args['folder']}/{name}.parquet")
        for column in theirs.column_names:
            values = theirs[column].to_pylist()
            if column in files or column in ('Key', 'DimensionKey', 'DetailRegionCode', 'Identifier'):
                values = [value and value.strip() for value in values]
            if values != ours[column].to_pylist():
                result.append(f'{name}.{column}')`,
      { expected, folder },
    );
    expect(differing).toEqual([]);
  });
});

describe.skipIf(!DATA)('recordings of other services', () => {
  it.each(['Orders', 'Order_Details', 'Products', 'Shippers'])(
    'Northwind v2 %s converts',
    async (name) => {
      const page = textOf(`other/northwind-v2/${name}.json`);
      const { d } = JSON.parse(page);
      for (const version of ['v2', 'v3', undefined]) {
        const metadata = version && textOf(`other/northwind-${version}/metadata.xml`);
        const { rows } = await convert(name, page, metadata);
        const withNumbers = (row) =>
          'Discount' in row ? { ...row, Discount: Number(row.Discount) } : row;
        expect(plain(rows).map(withNumbers)).toEqual(plain(d.results ?? d).map(withNumbers));
      }
    },
  );

  it('Northwind v4 has exact decimals, an expanded entity and a relative link', async () => {
    const page = textOf('other/northwind-v4/Orders_expand_Customer.json');
    const metadata = textOf('other/northwind-v4/metadata.xml');
    const { rows, service } = await convert('Orders', page, metadata, '?$expand=Customer');
    expect(plain(rows)).toEqual(plain(JSON.parse(page).value));
    expect(rows[0].Freight).toBe('32.3800');
    expect(service.requests.map(({ target }) => target)).toContain(
      '/svc/Orders?$expand=Customer&$skiptoken=10447',
    );
  });

  it('TripPin has collections, complex types, enums and long integers', async () => {
    const page = textOf('other/trippin-v4/People_expand.json');
    const metadata = textOf('other/trippin-v4/metadata.xml');
    const { rows } = await convert('People', page, metadata, '?$expand=Trips,Friends');
    expect(plain(rows)).toEqual(plain(JSON.parse(page).value));
    expect(rows[0].Concurrency).toBe(636674848060804805n);
  });

  it("Olingo's primitives keep their extremes", async () => {
    const page = textOf('other/olingo-v4/ESAllPrim.json');
    const names = Object.keys(JSON.parse(page).value[0]);
    const metadata = itemsMetadata(Object.fromEntries(names.map((name) => [name, name.slice(8)])));
    const { rows } = await convert('Items', page, metadata);
    expect(rows.map((row) => row.PropertyInt64)).toEqual([2n ** 63n - 1n, -(2n ** 63n), 0n]);
    expect(rows[0]).toMatchObject({
      PropertyByte: 255,
      PropertySingle: 1.79e20,
      PropertyDecimal: '34.000000000000000000',
      PropertyDate: new Date('2012-12-03'),
      PropertyDuration: '6.000000000000',
      PropertyTimeOfDay: '03:26:05',
    });
    expect(Buffer.from(rows[0].PropertyBinary).toString('hex')).toBe('0123456789abcdef');
  });

  it('an Atom page is refused with the remedy', async () => {
    await expect(
      convert('Products', textOf('other/northwind-v3/Products.atom.xml')),
    ).rejects.toThrow(/Atom/);
  });

  it.skipIf(!python)("every JSON reply in ODataDemo's cassettes converts", async () => {
    const replies = await runPython(
      `import glob, yaml
files = sorted(glob.glob(args + '/*.yml'))
calls = [call for path in files for call in yaml.safe_load(open(path))['http_interactions']]
text = lambda body: body.decode() if isinstance(body, bytes) else body
result = [[call['request']['uri'], call['response']['status']['code'], text(call['response']['body']['string'])] for call in calls]`,
      join(DATA, 'other/odatademo-v4'),
    );
    const metadata = replies.find(([uri]) => uri.endsWith('$metadata'))[2];
    const pages = replies.filter(([, status, body]) => status === 200 && body.startsWith('{'));
    expect(pages.length).toBeGreaterThan(10);
    for (const [, , body] of pages) {
      const { rows } = await convert('Products', body, metadata);
      const parsed = JSON.parse(body);
      const withGeoJson = (key, value) => (key === 'Location' && value ? JSON.parse(value) : value);
      const found = JSON.parse(JSON.stringify(plain(rows)), withGeoJson);
      expect(found).toEqual(plain(parsed.value ?? [parsed]));
    }
  });
});
