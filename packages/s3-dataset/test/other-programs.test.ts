import { readdirSync } from 'node:fs';
import { conformanceData, runPython } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import {
  compactDataset,
  convertDataset,
  deleteRows,
  mergeDatasets,
  readRows,
  scanDataset,
  writeDataset,
} from '../src/index.ts';
import { expectRows, sorted, useDisk } from './support.ts';

const disk = useDisk();
const python = await usePython();
const corpus = conformanceData('parquet');

const VALUES = [null, '', 'a/b', '007', 'NULL', '[x]', 'a b', 'a+b', 'EUR=', '100%', 'é日😀'];

describe.skipIf(!python)('pyarrow, DuckDB and polars', () => {
  it('read what we write, also beside the markers of a dead write', async () => {
    const url = disk.fresh();
    const rows = VALUES.map((p, id) => ({
      id,
      price: '12345678901234567.89',
      tags: ['x', null],
      p,
    }));
    const types = { id: 'int32', price: 'decimal128(19,2)' };
    await writeDataset(url, rows.slice(0, 6), { partitionBy: ['p'], types });
    await writeDataset(url, rows.slice(3), { mode: 'upsert', key: ['id'] });
    await compactDataset(url);
    await disk.put(`${url}_lakekit.dead.append.none.none.open`, '');
    await disk.put(`${url}_lakekit.dead.end/_abort`, '');
    const script = `
      import duckdb, polars, pyarrow.dataset as ds
      result = [
          ds.dataset(args, partitioning="hive").to_table().to_pylist(),
          duckdb.read_parquet(args + "**/*.parquet", hive_partitioning=True).to_arrow_table().to_pylist(),
          polars.read_parquet(args, hive_partitioning=True).to_dicts(),
      ]`;
    const results = await runPython<object[][]>(script, url);
    expect(results.map(sorted)).toEqual([sorted(rows), sorted(rows), sorted(rows)]);
  });

  it('still find their UUID and JSON columns after a rewrite and an append', async () => {
    const url = disk.fresh();
    await disk.put(`${url}_SUCCESS`, '');
    const write = `
      import duckdb
      rows = duckdb.sql("select n::int id, uuid() u, '[1]'::json j, [uuid()] us, 'x' t from range(3) r(n)")
      result = rows.write_parquet(args + "0.parquet")`;
    await runPython(write, url);
    const before = await readRows(url);
    await deleteRows(url, { where: { id: 0 } });
    await writeDataset(url, [before[0]]);
    const readTypes = `
      import duckdb, glob, pyarrow.parquet as pq
      files = glob.glob(args + "*.parquet")
      assert pq.read_table(files).num_rows == 3
      result = [[str(type) for type in duckdb.read_parquet(file).types] for file in files]`;
    const types = ['INTEGER', 'UUID', 'JSON', 'UUID[]', 'VARCHAR'];
    expect(await runPython(readTypes, url)).toEqual([types, types]);
    await expectRows(url, before);
  });

  it('write what we read, filter and replace', async () => {
    const root = disk.fresh();
    const values = VALUES.filter((value) => value !== 'NULL');
    const script = `
      import datetime, os, duckdb, polars, pyarrow as pa, pyarrow.dataset as ds
      root, values = args
      os.makedirs(root)
      table = pa.table({"id": pa.array(range(len(values)), "int32"), "p": values, "day": [datetime.date(2024, 1, 31)] * len(values)})
      ds.write_dataset(table, root + "pyarrow", format="parquet", partitioning=["p", "day"], partitioning_flavor="hive")
      duckdb.from_arrow(table).write_parquet(root + "duckdb", partition_by=["p", "day"])
      polars.from_arrow(table).write_parquet(root + "polars", partition_by=["p", "day"])`;
    await runPython(script, [root, values]);
    const rows = values.map((p, id) => ({ id, p, day: '2024-01-31' }));
    for (const url of ['pyarrow', 'duckdb', 'polars'].map((name) => root + name)) {
      await expectRows(url, rows);
      for (const row of rows) await expectRows(url, [row], { where: { p: row.p } });
      const replaced = rows.map((row) => ({ ...row, id: row.id + 100 }));
      await writeDataset(url, replaced, { mode: 'overwrite_partitions' });
      await expectRows(url, replaced);
    }
  });
});

it.skipIf(!python)(
  "rewrites another program's uint32 in a merge, as Trino would misread it",
  async () => {
    const [source, target] = [disk.fresh().slice(0, -1), disk.fresh()];
    const script = `
    import pyarrow as pa, pyarrow.parquet as pq
    pq.write_table(pa.table({"n": pa.array([4_000_000_000], "uint32")}), args)`;
    await runPython(script, source);
    expect((await mergeDatasets(source, target)).copiedFiles).toBe(0);
    await expectRows(target, [{ n: 4e9 }]);
  },
);

describe.skipIf(!corpus)("Apache's Parquet test files", () => {
  it("give Spark's timestamps of the year 9999", async () => {
    const rows = await readRows(`${corpus}/int96_from_spark.parquet`, { limit: 3 });
    expect(rows.at(-1)).toEqual({ a: new Date('9999-12-31T03:00:00Z') });
  });

  it.skipIf(!python)('hold the same rows for pyarrow after a read and a write', async () => {
    const root = disk.fresh();
    // pyarrow overflows the INT96 file.
    const names = readdirSync(corpus).filter(
      (name) => name.endsWith('.parquet') && !name.startsWith('int96'),
    );
    for (const name of names) await writeDataset(root + name, scanDataset(`${corpus}/${name}`));
    const script = `
      import contextlib, pyarrow as pa, pyarrow.parquet as pq
      corpus, root, names = args
      def same(name):
          theirs, ours = pq.read_table(f"{corpus}/{name}"), pq.read_table(root + name)
          with contextlib.suppress(pa.ArrowException):
              ours = ours.cast(theirs.schema)
          # NaN equals nothing, so those files are compared as text.
          return ours.equals(theirs) or repr(ours.to_pylist()) == repr(theirs.to_pylist())
      result = [name for name in names if not same(name)]`;
    expect(names.length).toBeGreaterThan(40);
    expect(await runPython(script, [corpus, root, names])).toEqual([]);
  });
});

it.skipIf(!python)("erases a customer from the categories in pandas' other files", async () => {
  const url = disk.fresh();
  const script = `
    import pandas as pd
    frame = pd.DataFrame({"id": [1, 2, 3], "name": pd.Categorical(["Zebedee", "Ann", "Bob"]), "p": list("abc")})
    frame[:2].to_parquet(args, partition_cols=["p"], compression=None, index=False)
    frame[2:].astype({"name": "str"}).to_parquet(args, partition_cols=["p"], index=False)`;
  await runPython(script, url);
  expect((await deleteRows(url, { where: 'id = 9' })).removedFiles).toEqual([]);
  const report = await deleteRows(url, { where: 'id = 1', compression: 'none' });
  expect([report.deletedRows, report.removedFiles.length]).toEqual([1, 2]);
  for (const key of Object.keys(await disk.sizes(url))) {
    expect(Buffer.from(await disk.get(url + key)).includes('Zeb')).toBe(false);
  }
  await expectRows(url, [{ name: 'Ann' }, { name: 'Bob' }], { columns: ['name'] });
});

it.skipIf(!python)("leaves pandas' categories behind in a conversion to Iceberg", async () => {
  const url = disk.fresh();
  const script = `
    import pandas as pd
    frame = pd.DataFrame({"name": pd.Categorical(["Zebedee", "Ann"]), "p": list("ab")})
    frame[:1].to_parquet(args, partition_cols=["p"], index=False)
    frame[1:].astype({"name": "str"}).to_parquet(args, partition_cols=["p"], index=False)`;
  await runPython(script, url);
  expect(await convertDataset(url)).toMatchObject({ keptFiles: 1 });
  await expectRows(url, [{ name: 'Ann' }, { name: 'Zebedee' }], { columns: ['name'] });
});
