import { cp } from 'node:fs/promises';
import { scanDataset, writeDataset } from '@lakekit/s3-dataset';
import { findProgram } from '@lakekit/testkit';
import type { Bench, Contender } from '../../harness/contender.ts';
import { inputFile, type Table } from './inputs.ts';
import type { Args } from './jobs.ts';
import { type Place, Rig, writing } from './rig.ts';

const THREADS = 64;
const USUAL: Table = { shape: 'usual', rows: 2_000_000, partitions: 500 };
const LARGE: Table = { ...USUAL, rows: 20_000_000 };
const SMALL_FILES: Table = { shape: 'usual', rows: 100_000, partitions: 10_000 };

const CASES: readonly (readonly [Place, Table])[] = [
  ['S3', USUAL],
  ['S3', { shape: 'usual', rows: 100, partitions: 2 }],
  ['S3', { ...USUAL, partitions: 1 }],
  ['disk', USUAL],
  ['disk', { ...USUAL, partitions: 1 }],
  ['disk', SMALL_FILES],
  ['disk', { shape: '500 columns', rows: 20_000, partitions: 10 }],
  ['disk', { shape: 'long non-ASCII text', rows: 200_000, partitions: 10 }],
  ['disk', { shape: 'mostly null', rows: 1_000_000, partitions: 10 }],
  ['disk', { shape: 'nested', rows: 1_000_000, partitions: 10 }],
];

interface Setup {
  readonly rig: Rig;
  readonly url: string;
  readonly input: string;
  readonly by: string[];
}

export default async function suite(bench: Bench): Promise<void> {
  const rig = new Rig(bench);
  const compare = async (
    job: string,
    place: Place,
    table: Table,
    make: (setup: Setup) => Promise<Contender[]>,
  ) => {
    const rows = bench.scaled(table.rows);
    const name = `${job} on ${place}: ${table.shape}, ${rows} rows, ${table.partitions} partitions`;
    if (!bench.wants(name)) return;
    const input = await inputFile(bench.folder, { ...table, rows });
    const by = table.partitions > 1 ? ['part'] : [];
    const contenders = await make({ rig, url: await rig.freshUrl(place), input, by });
    await bench.compare({ name, contenders, ...(table === LARGE ? { runs: 1 } : {}) });
  };
  for (const [place, table] of CASES) {
    await compare('write', place, table, writers);
    await compare('read', place, table, (setup) => readers(setup, {}));
  }
  await compare('merge', 'S3', USUAL, mergers);
  await compare('one column', 'S3', { ...USUAL, partitions: 1 }, (s) =>
    readers(s, { columns: ['key'] }),
  );
  await compare('one key', 'disk', USUAL, (s) => readers(s, { equals: ['key', 1234] }));
  await compare('one partition', 'S3', SMALL_FILES, (s) => readers(s, { equals: ['part', 1234] }));
  const objects = { ...USUAL, rows: 500_000, partitions: 10 };
  await compare('objects in', 'disk', objects, objectWriters);
  await compare('objects out', 'disk', objects, objectReaders);
  for (const table of [USUAL, LARGE]) {
    const changes = { ...table, rows: bench.scaled(table.rows / 20), step: 20 };
    await compare('stream', 'disk', table, streamers);
    await compare('upsert', 'disk', table, async (s) =>
      upserters(s, await inputFile(bench.folder, changes)),
    );
    await compare('compact', 'disk', table, (s) => compactors(s, bench.scaled(table.rows / 2000)));
  }
}

function store({ url, input, by }: Setup, maxRowsPerFile?: number) {
  return writeDataset(url, scanDataset(input), { partitionBy: by, maxRowsPerFile });
}

async function writers({ rig, ...args }: Setup): Promise<Contender[]> {
  return writing(args.url, [
    rig.ours('writeDataset', 'write', args),
    await rig.python('pyarrow', 'pyarrow_write', args),
    await rig.python('pyarrow, tuned', 'pyarrow_write', { ...args, threads: THREADS }),
    await rig.python('polars', 'polars_write', args),
  ]);
}

async function readers(setup: Setup, query: Partial<Args>): Promise<Contender[]> {
  const { rig, url } = setup;
  await store(setup);
  const args = { url, ...query };
  return [
    rig.ours('readDataset', 'read', args),
    await rig.python('pyarrow', 'pyarrow_read', args),
    await rig.python('pyarrow, tuned', 'pyarrow_read', { ...args, threads: THREADS }),
    await rig.python('polars', 'polars_read', args),
  ];
}

async function mergers(setup: Setup): Promise<Contender[]> {
  const { rig, url } = setup;
  const input = await rig.freshUrl('S3');
  await store({ ...setup, url: input });
  const s5cmd = await findProgram('s5cmd', { name: 's5cmd', packages: ['s5cmd'] });
  const copy = rig.peer('s5cmd', [s5cmd, '--log', 'error', 'cp', `${input}*.parquet`, url]);
  return writing(url, [
    rig.ours('mergeDatasets', 'merge', { url, input }),
    rig.command('merge', input, url),
    { ...copy, env: { ...copy.env, S3_ENDPOINT_URL: copy.env?.AWS_ENDPOINT_URL } },
  ]);
}

async function objectWriters({ rig, ...args }: Setup): Promise<Contender[]> {
  return writing(args.url, [
    rig.ours('writeDataset', 'writeObjects', args),
    await rig.python('pyarrow', 'pyarrow_write_objects', args),
  ]);
}

async function objectReaders(setup: Setup): Promise<Contender[]> {
  const { rig, url } = setup;
  await store(setup);
  return [
    rig.ours('readRows', 'readObjects', { url }),
    await rig.python('pyarrow', 'pyarrow_read_objects', { url }),
  ];
}

async function streamers({ rig, ...args }: Setup): Promise<Contender[]> {
  return writing(args.url, [
    rig.command('write', args.input, args.url, '--partition-by', 'part'),
    await rig.python('DuckDB', 'duckdb_stream', args),
  ]);
}

/** Stores the dataset once, and gives a way to put a copy of it at the setup's URL. */
async function original(setup: Setup, maxRowsPerFile?: number): Promise<() => Promise<void>> {
  const url = await setup.rig.freshUrl('disk');
  await store({ ...setup, url }, maxRowsPerFile);
  return () => cp(url, setup.url, { recursive: true });
}

async function upserters(setup: Setup, input: string): Promise<Contender[]> {
  const { rig, url } = setup;
  const contenders = [
    rig.command('write', input, url, '--mode', 'upsert', '--key', 'key'),
    await rig.python('DuckDB', 'duckdb_rewrite', { url, input, mode: 'upsert' }),
  ];
  return writing(url, contenders, await original(setup));
}

async function compactors(setup: Setup, rowsPerFile: number): Promise<Contender[]> {
  const { rig, url } = setup;
  const contenders = [
    rig.command('compact', url),
    await rig.python('DuckDB', 'duckdb_rewrite', { url }),
  ];
  return writing(url, contenders, await original(setup, rowsPerFile));
}
