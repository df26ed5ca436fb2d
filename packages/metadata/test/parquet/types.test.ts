import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPython } from '@lakekit/testkit';
import { usePython, useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { batchFromRows, PreciseDate } from '../../src/arrow/index.ts';
import { readFooter } from '../../src/parquet/index.ts';
import { differences, encodeRows, inMemory, readRows, saveArrow, schemaOf } from './support.ts';

const python = await usePython();
const tempDir = useTempDir();
const bytes = (...values) => new Uint8Array(values);
const [early, late] = [new Date('0001-01-01T00:00:00Z'), new Date('9999-12-31T00:00:00Z')];
const nines = '9'.repeat(28);

// A type, what DuckDB makes of it, and its least and greatest value here.
const SCALARS = [
  ['bool', 'BOOLEAN', false, true],
  ['int8', 'TINYINT', -128, 127],
  ['int16', 'SMALLINT', -32768, 32767],
  ['int32', 'INTEGER', -(2 ** 31), 2 ** 31 - 1],
  ['int64', 'BIGINT', -(2n ** 63n), 2n ** 63n - 1n],
  ['uint8', 'UTINYINT', 1, 255],
  ['uint16', 'USMALLINT', 1, 65535],
  ['uint32', 'BIGINT', 1, 2 ** 32 - 1],
  ['uint64', 'UBIGINT', 1n, 2n ** 64n - 1n],
  ['float16', 'FLOAT', -65504, 2 ** -24],
  ['float32', 'FLOAT', -1.5, Number.POSITIVE_INFINITY],
  ['float64', 'DOUBLE', -0.1, Number.MAX_VALUE],
  ['decimal128(1,0)', 'DECIMAL(1,0)', '-9', '9'],
  ['decimal128(9,2)', 'DECIMAL(9,2)', '-9999999.99', '0.05'],
  ['decimal128(18,2)', 'DECIMAL(18,2)', '-0.01', '1234567890123456.78'],
  ['decimal128(38,10)', 'DECIMAL(38,10)', `-${nines}.9999999999`, `${nines}.0000000001`],
  ['string', 'VARCHAR', '', 'é日😀'],
  ['large_string', 'VARCHAR', '\uFEFFa', '😀'],
  ['binary', 'BLOB', bytes(), bytes(255, 0)],
  ['large_binary', 'BLOB', bytes(1), bytes(200)],
  ['binary(3)', 'BLOB', bytes(0, 1, 2), bytes(255, 0, 0)],
  ['date32', 'DATE', early, late],
  ['date64', 'DATE', early, late],
  ['time32(s)', 'TIME', '00:00:01', '23:59:59'],
  ['time32(ms)', 'TIME', '00:00:00.001', '23:59:59.999'],
  ['time64(us)', 'TIME', '00:00:00.000001', '23:59:59.999999'],
  // DuckDB drops the nanoseconds of a time, whoever wrote it.
  ['time64(ns)', 'TIME', '00:00:00.000001', '23:59:59.999999'],
  ['timestamp(s)', 'TIMESTAMP', early, late],
  ['timestamp(ms)', 'TIMESTAMP', new Date(-1), late],
  ['timestamp(us)', 'TIMESTAMP', new PreciseDate(-1, 1000), late],
  ['timestamp(ns)', 'TIMESTAMP_NS', new PreciseDate(-1, 1), new PreciseDate(4e12, 999_999)],
  ['timestamp(s, +05:30)', 'TIMESTAMP WITH TIME ZONE', early, late],
  ['timestamp(us, Europe/Amsterdam)', 'TIMESTAMP WITH TIME ZONE', early, late],
];
const NESTED = [
  ['list<date64>', 'DATE[]', [], [late, null]],
  ['large_list<large_list<large_string>>', 'VARCHAR[][]', [null], [[], ['a', null]]],
  [
    'list<struct<n:uint32,x:float16>>',
    'STRUCT(n BIGINT, x FLOAT)[]',
    [],
    [{ n: 2 ** 31, x: -0.5 }],
  ],
  [
    'struct<at:timestamp(s),n:int8>',
    'STRUCT("at" TIMESTAMP, n TINYINT)',
    { at: null, n: null },
    { at: late, n: 1 },
  ],
  [
    'map_<string,time32(s)>',
    'MAP(VARCHAR, TIME)',
    new Map(),
    new Map([
      ['a', '01:02:03'],
      ['b', null],
    ]),
  ],
];
const ALL = [...SCALARS, ...NESTED];

const metadata = schemaOf(Object.fromEntries(ALL.map(([type]) => [type, type])));
const rows = [3, 4, 2].map((at) => Object.fromEntries(ALL.map((c) => [c[0], c[at] ?? null])));

describe('every type', () => {
  it.each(['snappy', 'zstd', 'gzip', 'none'])(
    'comes back the same with %s',
    async (compression) => {
      const file = inMemory(encodeRows(metadata, rows, { compression }));
      expect((await readFooter(file)).metadata.toDict()).toEqual(metadata.toDict());
      expect(await readRows(file)).toStrictEqual(rows);
    },
  );

  it.each(SCALARS)('%s has exact statistics', async (type, _, min, max) => {
    const { rowGroups } = await readFooter(inMemory(encodeRows(metadata, rows)));
    expect(rowGroups[0].statistics(type)).toStrictEqual({ min, max, nullCount: 1 });
  });
});

describe.skipIf(!python)('other engines', () => {
  const write = (options) => {
    const path = join(tempDir(), 'all.parquet');
    writeFileSync(path, encodeRows(metadata, rows, options));
    return path;
  };

  it.each(['pyarrow', 'duckdb'])('%s reads the same values', async (engine) => {
    const truth = saveArrow(join(tempDir(), 'all.arrow'), metadata, [
      batchFromRows(metadata, rows),
    ]);
    const settings = [{ compression: 'zstd' }, { compression: 'gzip' }, { rowGroupRows: 2 }];
    const pairs = settings.map((options) => [write(options), truth]);
    expect(await differences(engine, pairs)).toEqual({});
  });

  it('see the standard types, inner names, zones and compression', async () => {
    const seen = await runPython(
      `
      import duckdb, pyarrow.parquet as pq
      file = pq.ParquetFile(args)
      result = {
          "types": [str(t) for t in duckdb.read_parquet(args).types],
          "paths": [column.path for column in file.schema][-2:] + [file.schema.column(33).path],
          "zone": file.schema_arrow.field("timestamp(us, Europe/Amsterdam)").type.tz,
          "codec": file.metadata.row_group(0).column(0).compression,
      }`,
      write({ compression: 'zstd' }),
    );
    const map = 'map_<string,time32(s)>.key_value';
    expect(seen).toEqual({
      types: ALL.map(([, duckdb]) => duckdb),
      paths: [`${map}.key`, `${map}.value`, 'list<date64>.list.element'],
      zone: 'Europe/Amsterdam',
      codec: 'ZSTD',
    });
  });
});
