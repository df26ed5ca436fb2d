import { AthenaClient } from '@aws-sdk/client-athena';
import { S3 } from '@aws-sdk/client-s3';
import { commandOf, outputOf, seededRandom } from '@lakekit/testkit';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  compactDataset,
  datasetHistory,
  deleteRows,
  expireSnapshots,
  mergeDatasets,
  readRows,
  writeDataset,
} from '../src/index.ts';
import { ATHENA, useEngines } from './engine-support.ts';
import { failure, schema, sorted, times, useDisk } from './support.ts';

const { lake, athena } = await useEngines();
const disk = useDisk();
const ENGINES = [
  ['Trino', lake?.engine],
  ['Athena', ATHENA],
];
const ODD = 'it\'s "odd" name';
const COLUMNS = {
  id: 'int64',
  shop: 'string',
  lsn: 'int64',
  at: 'timestamp(us,UTC)',
  price: 'decimal128(9,2)',
  tags: 'list<string>',
  note: 'string',
};
const SMALL = { id: 'float64', lsn: 'int32', v: 'string' };

let tables = 0;

/** A new table in Glue, with one append for each list of rows. */
async function tableOf(columns, writes, options = {}) {
  const name = `t${++tables}`;
  const url = `glue://${lake.database}.${name}`;
  const metadata = columns.columns ? columns : schema(columns);
  for (const [at, rows] of writes.entries()) {
    const location = at === 0 ? `s3://${lake.bucket}/${name}/` : undefined;
    await writeDataset(url, rows, { metadata, mode: 'append', location, ...options });
  }
  return url;
}

const rowsOf = async (url) => sorted(await readRows(url));
const commits = async (url) => (await datasetHistory(url)).length;

/** Runs a job on one table with the engine, and on its twin without. */
async function expectAlike(job, [remote, local], engine) {
  const before = await commits(remote);
  const [withEngine, without] = [await job(remote, { engine }), await job(local, {})];
  expect(await rowsOf(remote)).toEqual(await rowsOf(local));
  expect((await commits(remote)) - before).toBeLessThanOrEqual(1);
  return [withEngine, without];
}

async function twins(columns, writes, options?) {
  return [await tableOf(columns, writes, options), await tableOf(columns, writes, options)];
}

async function expectRefused(url, job, code, text) {
  const before = await datasetHistory(url);
  await expect(job()).rejects.toMatchObject(failure(code, text));
  expect(await datasetHistory(url)).toEqual(before);
}

describe.skipIf(!lake).each(ENGINES)('jobs on %s', (name, engine) => {
  it('give the same rows as without an engine, over a seeded series', async () => {
    const { below } = seededRandom(name.length);
    const rowOf = (id) => ({
      id: 2n ** 60n + BigInt(id % 20),
      shop: id < 20 ? 'a' : "o'b",
      lsn: BigInt(below(6)),
      at: `2024-01-0${1 + below(3)}T00:00:00.00000${below(10)}Z`,
      price: below(5) === 0 ? null : `${below(99)}.05`,
      tags: times(below(3), () => `tag ${below(9)}`),
    });
    const someIds = () => times(40, (id) => id).filter(() => below(3) === 0);
    const stored = times(30, (id) => ({
      ...rowOf(id),
      note: `note ${id}`,
      ...(id % 9 === 0 && { lsn: null }),
    }));
    const pair = await twins(COLUMNS, [stored], { partitionBy: ['shop', 'day(at)'] });
    const { note: _note, ...inFeed } = COLUMNS;
    const rules = { key: ['id', 'shop'], orderBy: 'lsn', deletedWhen: "op = D or op = 'X'" };
    for (let step = 0; step < 3; step++) {
      const events = () =>
        someIds().map((id) => ({ ...rowOf(id), op: ['D', 'U', 'U', null][below(4)] }));
      const feed = await tableOf({ ...inFeed, op: 'string' }, [events(), events(), events()]);
      // After the first step, the table remembers the rules.
      const merge = (url, options) =>
        mergeDatasets(feed, url, { ...options, mode: 'upsert', ...(step === 0 && rules) });
      const merged = await expectAlike(merge, pair, engine);
      expect(merged[0].deletedRows).toBe(merged[1].deletedRows);
      const where = `price > ${80 + below(15)} or (at = '2024-01-02T00:00:00.00000${below(10)}Z' and shop != a)`;
      const deleted = await expectAlike(
        (url, options) => deleteRows(url, { ...options, where }),
        pair,
        engine,
      );
      expect(deleted[0].deletedRows).toBe(deleted[1].deletedRows);
    }
    const compact = (url, options) => compactDataset(url, { ...options, where: { shop: "o'b" } });
    const [compacted] = await expectAlike(compact, pair, engine);
    expect(compacted.removedFiles.length).toBeGreaterThan(compacted.files.length);
    expect(new Set(compacted.partitions.map(({ values }) => values.shop))).toEqual(
      new Set(["o'b"]),
    );
    expect(compacted).toMatchObject({
      queryId: expect.any(String),
      version: (await datasetHistory(pair[0]))[0].id,
    });
  });
});

describe.skipIf(!lake)('an order that is text', () => {
  it('is refused where its bytes may mislead, and else decides', async () => {
    const columns = { id: 'float64', lsn: 'string' };
    const tableWith = (...all) => tableOf(columns, [all.map((lsn) => ({ id: 1, lsn }))]);
    const target = await tableWith('10');
    const options = { mode: 'upsert', key: ['id'], orderBy: 'lsn', engine: lake.engine };
    const merge = async (...all) => mergeDatasets(await tableWith(...all), target, options);
    await expectRefused(target, () => merge('9'), 'KEY_INVALID', 'is text');
    await expectRefused(target, () => merge('99', '100'), 'KEY_INVALID', 'is text');
    await merge('12', '11');
    await merge('09');
    expect(await rowsOf(target)).toEqual([{ id: 1, lsn: '12' }]);
  });
});

describe.skipIf(!lake)('jobs on Athena', () => {
  it('change nothing past the limit on partitions, and name it', async () => {
    const engine = ATHENA;
    const rows = times(101, (id) => ({ id, lsn: id, v: 'x' }));
    const target = await tableOf(SMALL, [rows.slice(0, 1)], { partitionBy: ['lsn'], key: ['id'] });
    const source = await tableOf(SMALL, [rows]);
    const merge = () => mergeDatasets(source, target, { mode: 'upsert', engine });
    await expectRefused(target, merge, 'ENGINE_LIMIT', '100 on Athena');
    const fragmented = await tableOf(SMALL, [rows, rows], { partitionBy: ['lsn'] });
    await expectRefused(
      fragmented,
      () => compactDataset(fragmented, { engine }),
      'ENGINE_LIMIT',
      'is 100',
    );
  });
});

describe.skipIf(!lake)('a compaction', () => {
  it('picks computed partitions by their source', async () => {
    const rows = [{ at: '2024-01-01T10:00:00Z' }, { at: '2024-01-02T10:00:00Z' }];
    const pair = await twins({ at: COLUMNS.at }, [rows, rows], { partitionBy: ['day(at)'] });
    const where = "at < '2024-01-02T00:00:00Z'";
    const reports = await expectAlike(
      (url, options) => compactDataset(url, { ...options, where }),
      pair,
      lake.engine,
    );
    for (const { files, removedFiles } of reports)
      expect([files.length, removedFiles.length]).toEqual([1, 2]);
    const halfDay = () =>
      compactDataset(pair[0], { engine: lake.engine, where: "at > '2024-01-02T01:00:00Z'" });
    await expectRefused(pair[0], halfDay, 'OPTION_INVALID', 'whole partitions');
  });

  it('loses no row of an upsert that commits meanwhile', async () => {
    const rows = times(2, (id) => ({ id, lsn: 1, v: 'old' }));
    const url = await tableOf(SMALL, [[rows[0]], [rows[1]]], { key: ['id'] });
    const changed = { ...rows[1], v: 'new' };
    const compaction = compactDataset(url, { engine: lake.engine }).catch((error) => error);
    const sql = `SELECT 1 FROM system.runtime.queries
      WHERE query LIKE 'ALTER TABLE "${lake.database}"."t${tables}"%' AND analysis_time_ms > 0`;
    await vi.waitFor(async () => expect(await lake.query(sql)).toHaveLength(1), 60_000);
    await writeDataset(url, [changed], { mode: 'upsert' });
    expect([undefined, 'DATASET_CHANGED']).toContain((await compaction).code);
    expect(await rowsOf(url)).toEqual([rows[0], changed]);
  });
});

describe.skipIf(!lake)('an upsert on an engine', () => {
  const engine = lake?.engine;
  const row = (id, lsn, v = 'old') => ({ id, lsn, v });
  const upsert = (source, more?) => (url, options) =>
    mergeDatasets(source, url, { mode: 'upsert', key: ['id'], ...more, ...options });

  it('leaves one row of a key that the table had twice, and takes the later append', async () => {
    const pair = await twins(SMALL, [[row(1, 1), row(1, 2), row(2, 1), row(2, 1), row(3, 1)]]);
    const source = await tableOf(SMALL, [
      [row(1, 0, 'first'), row(4, 0), row(4, 0)],
      [row(1, 0, 'second')],
    ]);
    await expectAlike(upsert(source), pair, engine);
    expect(await rowsOf(pair[0])).toEqual([
      row(1, 0, 'second'),
      row(2, 1),
      row(2, 1),
      row(3, 1),
      row(4, 0),
    ]);
  });

  it('stores a new key once beside another writer of it', async () => {
    const [target, source] = [
      await tableOf(SMALL, [[row(1, 1)]]),
      await tableOf(SMALL, [[row(2, 1)]]),
    ];
    const results = await Promise.allSettled(
      [{ engine }, { engine }, {}].map((options) => upsert(source)(target, options)),
    );
    const codes = results.flatMap(({ reason }) => (reason ? [reason.code] : []));
    expect(codes.filter((code) => code !== 'DATASET_CHANGED')).toEqual([]);
    expect(await rowsOf(target)).toEqual([row(1, 1), row(2, 1)]);
  });

  it('takes odd names as names, a narrower source, and an empty one', async () => {
    const pair = await twins({ id: 'int64', [ODD]: 'string' }, [
      [
        { id: 1n, [ODD]: 'a' },
        { id: 2n, [ODD]: 'b' },
      ],
    ]);
    const columns = { id: 'int32', [ODD]: 'string' };
    const source = await tableOf(columns, [
      [
        { id: 1, [ODD]: "x'\ny" },
        { id: 2, [ODD]: 'c' },
      ],
    ]);
    await expectAlike(upsert(source, { deletedWhen: { [ODD]: "x'\ny" } }), pair, engine);
    expect(await rowsOf(pair[0])).toEqual([{ id: 2n, [ODD]: 'c' }]);
    const [report] = await expectAlike(upsert(await tableOf(columns, [[]])), pair, engine);
    expect(report.sql).toBeUndefined();
  });

  it.each([
    ['a null key', SMALL, [row(null, 1)], {}, 'KEY_INVALID', 'key column "id"'],
    [
      'a null order',
      SMALL,
      [row(7, null)],
      { orderBy: 'lsn' },
      'KEY_INVALID',
      'The key is id = 7.0',
    ],
    [
      'a tie in one file',
      SMALL,
      [row(1, 5, 'a'), row(1, 5, 'b')],
      { orderBy: 'lsn' },
      'KEY_INVALID',
      'which is the newest',
    ],
    ['a null in a required column', SMALL, [row(1, 5, null)], {}, 'SCHEMA_MISMATCH', '"v"'],
    [
      'a new key without a required column',
      { id: 'float64' },
      [{ id: 9 }],
      {},
      'SCHEMA_MISMATCH',
      'lacks the column "v"',
    ],
    ['a wider type', { ...SMALL, lsn: 'float64' }, [row(1, 1.5)], {}, 'SCHEMA_MISMATCH', 'exactly'],
    [
      'a new column',
      { ...SMALL, w: 'string' },
      [row(1, 1)],
      { evolve: true },
      'SCHEMA_MISMATCH',
      '"w"',
    ],
    ['another mode', SMALL, [row(1, 1)], { mode: 'overwrite' }, 'OPTION_INVALID', 'only by upsert'],
    [
      'an option that it cannot obey',
      SMALL,
      [row(1, 1)],
      { ifVersion: '1' },
      'OPTION_INVALID',
      'ifVersion',
    ],
  ])('refuses %s', async (_, columns, rows, options, code, text) => {
    const required = schema(SMALL).mapColumns(({ name }) => ({ nullable: name !== 'v' }));
    const [target, source] = [
      await tableOf(required, [[row(1, 1)]]),
      await tableOf(columns, [rows]),
    ];
    await expectRefused(target, () => upsert(source, options)(target, { engine }), code, text);
  });

  it('refuses a Hive dataset on either side', async () => {
    const [hive, iceberg] = [disk.fresh(), await tableOf(SMALL, [[row(1, 1)]])];
    await writeDataset(hive, [row(1, 1)]);
    const refusal = failure('FORMAT_UNSUPPORTED', 'convertDataset');
    await expect(upsert(hive)(iceberg, { engine })).rejects.toMatchObject(refusal);
    await expect(upsert(iceberg)(hive, { engine })).rejects.toMatchObject(refusal);
    await lake.query(`CREATE TABLE hive.${lake.database}.folders (id integer)`);
    const inGlue = `glue://${lake.database}.folders`;
    await expect(compactDataset(inGlue, { engine })).rejects.toMatchObject(refusal);
  });
});

describe.skipIf(!lake)('deleting rows on an engine', () => {
  it('picks the same rows for a filter on each type', async () => {
    const columns = {
      f: 'float32',
      d: 'float64',
      b: 'binary',
      day: 'date32',
      t: 'time64(us)',
      ts: 'timestamp(us)',
      ok: 'bool',
      n: 'int64',
      s: 'struct<a:int32>',
    };
    const values = {
      f: 0.1,
      d: Number.NaN,
      b: Uint8Array.of(0, 255),
      day: '0001-01-01',
      t: '23:59:59.000001',
      ts: '1969-12-31T23:59:59.999999',
      ok: true,
      n: -(2n ** 63n),
    };
    const others = {
      f: 0.2,
      d: 1e300,
      b: Uint8Array.of(1),
      day: '2024-01-01',
      t: '00:00:00',
      ts: '2024-01-01T00:00:00',
      ok: false,
      n: 1n,
      s: { a: 1 },
    };
    const rows = [
      others,
      ...Object.entries(values).map(([name, value]) => ({ ...others, [name]: value })),
      {},
    ];
    const pair = await twins(columns, [rows]);
    const filters = [
      [{ n: [] }, 0],
      [{ d: { lt: 5 } }, 0],
      [{ or: Object.entries(values).map(([name, value]) => ({ [name]: value })) }, 8],
      ['n not in (2, 3)', 1],
      [{ s: null }, 1],
    ];
    for (const [where, count] of filters) {
      const reports = await expectAlike(
        (url, options) => deleteRows(url, { ...options, where }),
        pair,
        lake.engine,
      );
      expect(reports.map(({ deletedRows }) => deletedRows)).toEqual([count, count]);
    }
  });

  it("picks a uuid of another engine's table by its bytes", async () => {
    const uuid = '12151fd2-7586-11e9-8f9e-2a86e4085a59';
    await lake.query(
      `CREATE TABLE iceberg.${lake.database}.ids (id) AS VALUES UUID '${uuid}', uuid()`,
    );
    const where = { id: Buffer.from(uuid.replaceAll('-', ''), 'hex') };
    const report = await deleteRows(`glue://${lake.database}.ids`, { where, engine: lake.engine });
    expect(report.deletedRows).toBe(1);
  });

  it('warns that the rows stay in their files, and its advice erases them', async () => {
    const kept = { id: 2, lsn: 1, v: 'b' };
    const url = await tableOf(SMALL, [[{ id: 1, lsn: 1, v: 'a' }, kept]]);
    const [where, onWarning] = [{ id: 1 }, vi.fn()];
    await deleteRows(url, { where, onWarning, engine: lake.engine });
    expect(onWarning.mock.calls[0][0].message).toContain('again without an engine');
    const again = await deleteRows(url, { where, onWarning });
    expect(again).toMatchObject({ deletedRows: 0, remainsInHistory: true });
    await expireSnapshots(url, { olderThan: '0s' });
    const { Contents } = await new S3(lake.minio.clientConfig).listObjectsV2({
      Bucket: lake.bucket,
      Prefix: `t${tables}/data/part-`,
    });
    const stored = await Promise.all(
      Contents.map(({ Key }) => readRows(`s3://${lake.bucket}/${Key}`)),
    );
    expect(stored).toEqual([[kept]]);
  });

  it('fails if the engine changed a table of another catalog', async () => {
    const url = await tableOf(SMALL, [[{ id: 1 }]]);
    const other = await tableOf(SMALL, [[{ id: 1 }]]);
    const athenaClient = new AthenaClient();
    const redirect = (next) => (request) => {
      request.input.QueryString &&= `DELETE FROM ${other.slice('glue://'.length)}`;
      return next(request);
    };
    athenaClient.middlewareStack.add(redirect, { step: 'initialize' });
    const remove = () => deleteRows(url, { where: { id: 1 }, engine: ATHENA, athenaClient });
    await expectRefused(url, remove, 'ENGINE_FAILED', 'another table');
  });

  it('prints the SQL in a dry run, and runs none', async () => {
    const url = await tableOf(SMALL, [[{ id: 1, v: "o'b" }]]);
    const args = ['delete', url, '--where', "v = 'o''b'", '--engine', ATHENA];
    const printed = await outputOf(commandOf('s3-dataset'), [...args, '--dry-run']);
    expect(printed).toBe(`DELETE FROM "${lake.database}"."t${tables}" WHERE "v" IN ('o''b')\n`);
    expect(athena.executions).toEqual([]);
    expect(await outputOf(commandOf('s3-dataset'), args)).toMatch(
      /1 row deleted.*\nQuery \S+ scanned/,
    );
  });

  it('says that the outcome is unknown if the engine is lost, unless nothing was sent', async () => {
    const url = await tableOf(SMALL, [[{ id: 1 }]]);
    const remove = (engine) => deleteRows(url, { where: { id: 2 }, engine });
    await expect(remove('trino://ann@127.0.0.1:9/lake')).rejects.toMatchObject(
      failure('ENGINE_FAILED'),
    );
    athena.intercept = (operation, pass) =>
      operation === 'GetQueryExecution' ? undefined : pass();
    vi.stubEnv('AWS_MAX_ATTEMPTS', '1');
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(remove(ATHENA)).rejects.toMatchObject(failure('COMMIT_UNKNOWN', 'again is safe'));
  });
});
