import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { batchFromRows, toArrowSchema } from '@lakekit/metadata/arrow';
import { runPython } from '@lakekit/testkit';
import { usePyIceberg, useTempDir } from '@lakekit/testkit/vitest';
import { Table, tableToIPC } from 'apache-arrow';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  alterDataset,
  compactDataset,
  convertDataset,
  deleteRows,
  expireSnapshots,
  inspectDataset,
  mergeDatasets,
  readRows,
  restoreDataset,
  writeDataset,
} from '../../src/index.ts';
import { expectRows, failure, useDisk } from '../support.ts';
import { EVERY_TYPE, PARTITIONINGS, TYPED_ROWS } from './every-type.ts';
import { create, metadataPath } from './support.ts';

const python = await usePyIceberg();
const disk = useDisk();
const tempDir = useTempDir();
const [one, two, three] = TYPED_ROWS;

// A filter on each value of the first row shows whether bounds or partitions hide its file.
const COMPARE = `
import pyarrow as pa
from pyiceberg.expressions import EqualTo
from pyiceberg.table import StaticTable

def texts(table, names): return sorted(map(repr, table.select(names).to_pylist()))

result = {}
for name, path, arrow, filtered in args:
    table, wanted = StaticTable.from_metadata(path), pa.ipc.open_stream(arrow).read_all()
    found = table.scan().to_arrow()
    if sorted(found.column_names) != sorted(wanted.column_names): result[name] = found.column_names
    elif texts(found, wanted.column_names) != texts(wanted, wanted.column_names):
        result[name] = texts(found, wanted.column_names)
    for row in wanted.to_pylist() if filtered else []:
        for column, value in row.items():
            if value is None or value != value or isinstance(value, (list, dict)): continue
            files = table.scan(EqualTo(column, value)).plan_files()
            if len(files) == 0: result[f"{name}: {column} = {value}"] = "no file"
`;

/** Notes what a table must hold now, for one run of PyIceberg over all notes. */
class Expectations {
  notes = [];

  async add(name, url, rows, { metadata = EVERY_TYPE, isFiltered = false } = {}) {
    await expectRows(url, rows);
    const path = `${tempDir()}/rows.arrow`;
    const table = new Table(toArrowSchema(metadata), [batchFromRows(metadata, rows)]);
    writeFileSync(path, tableToIPC(table, 'stream'));
    this.notes.push([name, metadataPath(url), path, isFiltered]);
  }

  differences() {
    return runPython(COMPARE, this.notes, { python });
  }
}

describe.skipIf(!python)('PyIceberg', () => {
  it('reads every type after every operation', async () => {
    const [url, staging] = [disk.fresh(), disk.fresh()];
    const expected = new Expectations();
    const metadata = EVERY_TYPE;
    const { version } = await create(url, [one], { metadata, partitionBy: ['flag'] });
    await writeDataset(url, [two, three]);
    await expected.add('append', url, TYPED_ROWS, { isFiltered: true });
    await writeDataset(url, [{ ...two, id: 1 }], { mode: 'upsert', key: ['id'] });
    await expected.add('upsert', url, [{ ...two, id: 1 }, two, three]);
    await compactDataset(url);
    await deleteRows(url, { where: 'id = 2' });
    await expected.add('compact and delete', url, [{ ...two, id: 1 }, three]);
    await writeDataset(staging, [two], { metadata });
    await mergeDatasets(staging, url, { mode: 'overwrite_partitions', partitionBy: ['flag'] });
    await expected.add('merge', url, [two, three]);
    await alterDataset(url, { rename: { flag: 'ok' }, types: { small: 'int64' }, drop: ['text'] });
    const altered = metadata.renameColumn('flag', 'ok').updateColumn('small', { type: 'int64' });
    const alter = ({ flag, small, text: _text, ...rest }) => ({
      ...rest,
      ok: flag,
      small: small && BigInt(small),
    });
    const options = { metadata: altered.removeColumn('text'), isFiltered: true };
    await expected.add('alter', url, [two, three].map(alter), options);
    await writeDataset(url, [three], { mode: 'overwrite', metadata, partitionBy: [] });
    await expected.add('overwrite', url, [three]);
    await restoreDataset(url, { to: version });
    await expected.add('restore', url, [one]);
    expect(await expected.differences()).toEqual({});
    await expireSnapshots(url, { olderThan: '0s' });
    expected.notes = [];
    await expected.add('expire', url, [one]);
    for (const partitionBy of PARTITIONINGS) {
      const other = disk.fresh();
      await create(other, TYPED_ROWS, { metadata, partitionBy });
      await expected.add(partitionBy.join(), other, TYPED_ROWS, { isFiltered: true });
    }
    const hive = disk.fresh();
    await writeDataset(hive, TYPED_ROWS, { metadata, partitionBy: ['flag', 'small', 'day'] });
    expect((await convertDataset(hive)).keptFiles).toBeGreaterThan(0);
    await expected.add('convert', hive, TYPED_ROWS, { isFiltered: true });
    expect(await expected.differences()).toEqual({});
  }, 120_000);
});

const WRITE = `
import uuid, pyarrow as pa, pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.schema import Schema
from pyiceberg.types import *

catalog = SqlCatalog("c", uri="sqlite:///:memory:", warehouse="file://" + args)
catalog.create_namespace("n")
def append(table, *rows): table.append(pa.Table.from_pylist(list(rows), table.schema().as_arrow()))

evolved = catalog.create_table("n.evolved", Schema(
    NestedField(1, "id", IntegerType(), True), NestedField(2, "a", StringType()), NestedField(3, "b", StringType()),
    NestedField(4, "s", StructType(NestedField(5, "x", FloatType()), NestedField(6, "y", StringType()))),
    NestedField(7, "tags", ListType(8, StringType(), True)), NestedField(9, "u", UUIDType()), identifier_field_ids=[1]))
append(evolved, dict(id=1, a="a1", b="b1", s=dict(x=0.5, y="gone"), tags=["t"], u=uuid.UUID(int=1).bytes), dict(id=2, a="a2"))
with evolved.update_schema() as change:
    change.delete_column("b").delete_column("s.y").update_column("id", LongType()).update_column("s.x", DoubleType())
with evolved.update_schema() as change:
    change.rename_column("a", "b").rename_column("s.x", "z").add_column(("s", "y"), StringType())
with evolved.update_schema() as change: change.add_column("a", StringType())
with evolved.update_spec() as change: change.add_identity("b")
append(evolved, dict(id=3, b="a1", a="new"))

mapped = catalog.create_table("n.mapped", Schema(NestedField(1, "n", LongType())))
pq.write_table(pa.table({"n": [1, 2]}), args + "/outside.parquet")
mapped.add_files([args + "/outside.parquet"])
with mapped.update_schema() as change: change.rename_column("n", "m")

names = catalog.create_table("n.names", Schema(NestedField(1, "name", StringType())))
people = pa.table({"name": pa.array(["Zebedee", "Ann"]).dictionary_encode()})
paths = [f"{args}/n/names/{row}.parquet" for row in (0, 1)]
for row, path in enumerate(paths): pq.write_table(people.slice(row, 1), path, compression="none")
names.add_files(paths)

old = catalog.create_table("n.old", Schema(NestedField(1, "n", LongType())), properties={"format-version": "1"})
append(old, dict(n=1))
first = old.metadata_location
with old.transaction() as change: change.upgrade_table_version(2)
result = dict(evolved=evolved.metadata_location, mapped=mapped.metadata_location, names=names.metadata_location, first=first, upgraded=old.metadata_location)
`;

/** Makes a catalog's table one that needs no catalog. */
function leaveCatalog(location: string): string {
  const url = location.replace(/^file:\/\/(.*\/)metadata\/[^/]+$/, '$1');
  renameSync(new URL(location), `${url}metadata/v1.metadata.json`);
  const old = readdirSync(`${url}metadata`).filter((name) => /^\d+-.*json$/.test(name));
  for (const name of old) rmSync(`${url}metadata/${name}`);
  return url;
}

describe.skipIf(!python)('a table that PyIceberg wrote', () => {
  const folder = tempDir();
  const tables: Record<string, string> = {};
  beforeAll(async () => {
    Object.assign(tables, await runPython(WRITE, folder, { python }));
  }, 120_000);

  it('is read and changed after renames, widenings and a new partitioning', async () => {
    const none = { s: null, tags: null, u: null, a: null };
    const u = Uint8Array.from({ length: 16 }, (_, at) => Number(at === 15));
    const first = { id: 1n, b: 'a1', s: { z: 0.5, y: null }, tags: ['t'], u, a: null };
    const [second, third] = [
      { ...none, id: 2n, b: 'a2' },
      { ...none, id: 3n, b: 'a1', a: 'new' },
    ];
    await expectRows(tables.evolved, [first, second, third]);
    await expectRows(tables.evolved, [first, third], { where: 'b = a1' });
    await expectRows(tables.evolved, [second], { where: 'id = 2' });
    const url = leaveCatalog(tables.evolved);
    const replace = () => writeDataset(url, [second], { mode: 'overwrite_partitions' });
    await expect(replace()).rejects.toMatchObject(failure('LAYOUT_MIXED', 'Compact'));
    const hollow = writeDataset(url, [{ id: 4, b: 'x', tags: [null] }]);
    await expect(hollow).rejects.toMatchObject(failure('SCHEMA_MISMATCH', 'tags.element'));
    const { files } = await writeDataset(url, [{ id: 2, a: 'changed' }], { mode: 'upsert' });
    const readType = `
      import pyarrow.parquet as pq
      result = [str(column.logical_type) for column in pq.ParquetFile(args).schema if column.name == "u"]`;
    expect(await runPython(readType, files[0].url, { python })).toEqual(['UUID']);
    await expectRows(url, [first, third], { where: 'b = a1' });
    expect((await inspectDataset(url)).partitions).toHaveLength(2);
    await replace();
    await expectRows(url, [first, second, third]);
  });

  it('is read through a name mapping, and keeps a file that lies outside it', async () => {
    const url = leaveCatalog(tables.mapped);
    await expectRows(url, [{ m: 1n }, { m: 2n }]);
    const { removedFiles } = await deleteRows(url, { where: 'm = 1' });
    expect(removedFiles).toEqual([`${folder}/outside.parquet`]);
    await expireSnapshots(url, { olderThan: '0s' });
    expect(await readRows(removedFiles[0])).toHaveLength(2);
  });

  it('loses an erased name from the categories in its other files', async () => {
    const url = leaveCatalog(tables.names);
    const options = { where: { name: 'Zebedee' }, compression: 'none', onWarning() {} } as const;
    const { deletedRows, removedFiles, files } = await deleteRows(url, options);
    expect([deletedRows, removedFiles.length]).toEqual([1, 2]);
    expect(readFileSync(files[0].url).includes('Zeb')).toBe(false);
    await expectRows(url, [{ name: 'Ann' }]);
  });

  it('is read in version 1, and written to once it is upgraded', async () => {
    await expectRows(tables.first, [{ n: 1n }]);
    const url = leaveCatalog(tables.upgraded);
    await writeDataset(url, [{ n: 2 }]);
    await compactDataset(url);
    await expectRows(url, [{ n: 1n }, { n: 2n }]);
  });
});
