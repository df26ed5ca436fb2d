import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { conformanceData, runPython } from '@lakekit/testkit';
import { usePython, useTempDir } from '@lakekit/testkit/vitest';
import { beforeAll, describe, expect, it } from 'vitest';
import { PreciseDate, tableFromSource } from '../../src/arrow/index.ts';
import { readFooter } from '../../src/parquet/index.ts';
import { differences, parquet, readRows, saveAsWeRead } from './support.ts';

const python = await usePython();
const tempDir = useTempDir();
const corpus = conformanceData('parquet');

async function expectSameAsPyarrow(paths) {
  const pairs = [];
  for (const path of paths) pairs.push([path, await saveAsWeRead(path, join(tempDir(), 'ours'))]);
  expect(await differences('pyarrow', pairs)).toEqual({});
}

const WRITE = `
import datetime as dt, decimal, json, os, uuid, duckdb, polars, pyarrow as pa, pyarrow.parquet as pq
os.chdir(args)
far, D = dt.datetime(9999, 12, 31, 3, 4, 5, 678901), decimal.Decimal
table = pa.table({
    "id": pa.array([1, None, 2**64 - 1], pa.uint64()),
    "city": pa.array(["é", None, "é"]).dictionary_encode(),
    "price": pa.array([D("-1234567890123456.78"), None, D("0.01")], pa.decimal128(18, 2)),
    "at": pa.array([0, None, 1], pa.timestamp("us", "Europe/Amsterdam")),
    "pair": pa.array([[1, 2], [3, None], [5, 6]], pa.list_(pa.int8(), 2)),
    "deep": [[{"a": [1.5, None]}], [], None],
    "nothing": pa.nulls(3),
})
for codec in ["brotli", "lz4", "zstd"]:
    pq.write_table(table, f"same-{codec}", compression=codec, data_page_version="2.0", write_page_checksum=True)
pq.write_table(table, "same-old", version="1.0", use_compliant_nested_type=False, row_group_size=2)
pq.write_table(table.slice(0, 0), "same-empty")
polars.from_arrow(table).write_parquet("same-polars")
duckdb.sql("""copy (select uuid() u, '[1]'::json j, 'a'::enum('a') e, map {1: 'x'} m, time '01:02:03' t,
    timestamptz '2020-01-01 00:00:00+00' z, 1.5::decimal(30, 3) d) to 'same-duckdb' (format parquet)""")

int96 = {"use_deprecated_int96_timestamps": True}
pq.write_table(pa.table({"at": [far, None], "all": [[{"at": far}], None]}), "far", store_schema=False, **int96)
nanos = pa.table({"at": pa.array([-1], pa.timestamp("ns", "UTC"))})
pq.write_table(nanos, "nanos", **int96)
pq.write_table(nanos, "bare-nanos", store_schema=False, **int96)

pq.write_table(pa.table({"big": pa.array([1], pa.decimal256(40, 0))}), "decimal")
pq.write_table(pa.table([[1], [2]], names=["twin", "twin"]), "twins")
duckdb.sql("copy (select interval 1 day span) to 'interval' (format parquet)")
outdated = json.dumps({"columns": [{"name": "n", "type": "timestamp(s)"}]})
pq.write_table(pa.table({"n": [1]}, metadata={"lakekit.schema": outdated}), "outdated")
`;

describe.skipIf(!python)('a file of another writer', () => {
  let folder = '';
  const at = (name) => join(folder, name);
  const typeIn = async (name, column) =>
    (await readFooter(at(name))).metadata.getColumn(column).type;
  beforeAll(async () => {
    folder = tempDir();
    await runPython(WRITE, folder);
  });

  it('reads as pyarrow reads it', async () => {
    const names = readdirSync(folder).filter((name) => name.startsWith('same-'));
    expect(names).toHaveLength(7);
    await expectSameAsPyarrow(names.map(at));
  });

  it('keeps its zones', async () => {
    expect(await typeIn('same-zstd', 'at')).toBe('timestamp(us, Europe/Amsterdam)');
    expect(await typeIn('same-polars', 'at')).toBe('timestamp(us, Europe/Amsterdam)');
    expect(await typeIn('same-duckdb', 'z')).toBe('timestamp(us, UTC)');
  });

  it('has its INT96 timestamps read up to the year 9999, nested too', async () => {
    const far = new PreciseDate(Date.parse('9999-12-31T03:04:05.678Z'), 901_000);
    expect(await readRows(at('far'))).toStrictEqual([
      { at: far, all: [{ at: far }] },
      { at: null, all: null },
    ]);
  });

  it('keeps the nanoseconds of INT96 when its Arrow schema announces them', async () => {
    expect(await typeIn('nanos', 'at')).toBe('timestamp(ns, UTC)');
    expect(await readRows(at('nanos'))).toStrictEqual([{ at: new PreciseDate(-1, 999_999) }]);
  });

  it('has its own types when the stored schema no longer fits', async () => {
    expect((await readFooter(at('outdated'))).storedMetadata).toBeUndefined();
    expect(await readRows(at('outdated'))).toEqual([{ n: 1n }]);
  });

  it.each([
    ['bare-nanos', 'column "at"'],
    ['decimal', '"big" holds decimals of 40 digits'],
    ['interval', '"span" holds intervals'],
    ['twins', 'twin'],
  ])('%s is refused by name', async (name, text) => {
    await expect(readRows(at(name))).rejects.toMatchObject({
      code: 'PARQUET_UNSUPPORTED',
      message: expect.stringContaining(text),
      details: { file: at(name) },
    });
  });
});

describe.skipIf(!corpus)("the Parquet project's test files", () => {
  const SPARK = 'int96_from_spark.parquet';

  it.skipIf(!python)('read as pyarrow reads them', async () => {
    const names = readdirSync(corpus).filter((name) => name.endsWith('.parquet') && name !== SPARK);
    expect(names.length).toBeGreaterThan(40);
    await expectSameAsPyarrow(names.map((name) => join(corpus, name)));
  });

  it("include Spark's far timestamps, which pyarrow overflows", async () => {
    const table = await tableFromSource(await parquet.scan(join(corpus, SPARK)));
    const [{ values, nullCount }] = table.getChildAt(0).data;
    const micros = (text) => BigInt(Date.parse(text)) * 1000n;
    expect([values[0], values[2], values[5], nullCount]).toEqual([
      micros('2024-01-01T20:34:56.123Z') + 456n,
      micros('9999-12-31T03:00:00Z'),
      9_089_380_393_200_000_000n,
      1,
    ]);
  });
});
