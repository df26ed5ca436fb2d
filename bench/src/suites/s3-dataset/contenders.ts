import { cp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mergeDatasets } from '@lakekit/s3-dataset';
import { type Contender, once } from '../../harness/contender.ts';
import type { Args } from './jobs.ts';
import { type Place, type Rig, writing } from './rig.ts';

const THREADS = 64;

export interface Setup {
  readonly rig: Rig;
  readonly place: Place;
  /** A place that nothing has used. */
  readonly url: string;
  readonly input: string;
  readonly by: string[];
}

/** Its defaults are never the fastest peer, and take up to half a minute. */
async function pyarrows(rig: Rig, job: string, args: Partial<Args>): Promise<Contender[]> {
  return [
    once(await rig.python('pyarrow', job, args)),
    await rig.python('pyarrow, tuned', job, { ...args, threads: THREADS }),
  ];
}

/** @param isTooManyForPyarrow It takes many times as long as polars for 10,000 partitions. */
export async function writers(
  { rig, place, ...args }: Setup,
  isTooManyForPyarrow: boolean,
): Promise<Contender[]> {
  const { url } = args;
  const input = await rig.stored('disk', args.input, args.by);
  const store = place === 'S3' ? 'SDK' : 'fsync';
  const floors = [rig.floor('parquet-wasm', 'write', { input })];
  if (args.by.length > 0)
    floors.push(rig.floor(`${store} + parquet-wasm`, 'write', { input, url }));
  const isSpread = args.by.length > 0 && place === 'S3';
  if (isSpread) floors.push(rig.floor('SDK', 'write', { input, url, isRaw: true }));
  else if (place === 'S3')
    floors.push({ ...(await rig.s5cmd('cp', `${input}*.parquet`, url)), role: 'floor' });
  const peers = isTooManyForPyarrow ? [] : await pyarrows(rig, 'pyarrow_write', args);
  return writing(url, [
    rig.ours('writeDataset', 'write', args),
    ...(isSpread ? peers.map(once) : peers),
    await rig.python('polars', 'polars_write', args),
    ...floors,
  ]);
}

export async function readers(setup: Setup, query?: Partial<Args>): Promise<Contender[]> {
  const { rig, place, input, by } = setup;
  const args = { url: await rig.stored(place, input, by), ...query };
  const polars = await rig.python('polars', 'polars_read', args);
  return [
    rig.ours('readDataset', 'read', args),
    ...(await pyarrows(rig, 'pyarrow_read', args)),
    // It fetches few files at once.
    place === 'S3' && by.length > 0 ? once(polars) : polars,
    ...(query ? [] : await readFloors(setup, args.url)),
  ];
}

async function readFloors({ rig, place, input, by }: Setup, url: string): Promise<Contender[]> {
  const decoder = rig.floor('parquet-wasm', 'decode', {
    input: await rig.stored('disk', input, by),
  });
  if (place === 'disk' || by.length === 0) return [decoder];
  const sdk = rig.floor('SDK', 'fetch', { input: url, isRaw: true });
  return [decoder, rig.floor('SDK + parquet-wasm', 'fetch', { input: url }), sdk];
}

export async function printers({ rig, input, by }: Setup, format: 'jsonl' | 'csv') {
  const url = await rig.stored('disk', input, by);
  const contenders = [
    rig.command('read', url, '--format', format),
    await rig.python('DuckDB', 'duckdb_print', { url, format: format === 'csv' ? 'csv' : 'json' }),
  ];
  const outcome = async (stdout: string) => stdout.match(/^(?!JOB )./gm)?.length;
  return contenders.map((contender) => ({ ...contender, outcome }));
}

export async function inspectors({ rig, place, input, by }: Setup): Promise<Contender[]> {
  const url = await rig.stored(place, input, by);
  const outcome = async (stdout: string) => JSON.parse(stdout).rows;
  return [
    rig.ours('inspectDataset', 'inspect', { url }),
    { ...rig.command('inspect', url, '--json'), outcome },
    await rig.python('pyarrow, tuned', 'pyarrow_count', { url, threads: THREADS }),
  ];
}

export async function mergers({ rig, url, ...setup }: Setup): Promise<Contender[]> {
  const input = await rig.stored('S3', setup.input, setup.by);
  return writing(url, [
    rig.ours('mergeDatasets', 'merge', { url, input }),
    once(rig.command('merge', input, url)),
    await rig.s5cmd('cp', `${input}*.parquet`, url),
    rig.floor('SDK', 'copy', { input, url }),
  ]);
}

export async function deleters({ rig, url, input, by }: Setup): Promise<Contender[]> {
  const original = await rig.stored('S3', input, by);
  const contenders = [
    rig.ours('deleteDataset', 'remove', { url }),
    rig.command('delete', url),
    await rig.s5cmd('rm', `${url}*.parquet`),
  ];
  return writing(url, contenders, () => mergeDatasets(original, url));
}

export async function objectWriters({ rig, ...args }: Setup): Promise<Contender[]> {
  return writing(args.url, [
    rig.ours('writeDataset', 'writeObjects', args),
    await rig.python('pyarrow', 'pyarrow_write_objects', args),
  ]);
}

export async function objectReaders({ rig, input, by }: Setup): Promise<Contender[]> {
  const url = await rig.stored('disk', input, by);
  return [
    rig.ours('readRows', 'readObjects', { url }),
    await rig.python('pyarrow', 'pyarrow_read_objects', { url }),
  ];
}

/** On the largest input only the command runs, as the memory target is set for it. */
export async function streamers({ rig, ...args }: Setup, isLarge: boolean): Promise<Contender[]> {
  return writing(args.url, [
    ...(isLarge ? [] : [rig.ours('writeDataset', 'stream', args)]),
    once(rig.command('write', args.input, args.url, '--partition-by', 'part')),
    await rig.python('DuckDB', 'duckdb_stream', args),
  ]);
}

/** Gives a way to put a copy of the stored input at the setup's URL. */
async function copier({ rig, url, input, by }: Setup, maxRowsPerFile?: number) {
  const original = await rig.stored('disk', input, by, maxRowsPerFile);
  return () => cp(original, url, { recursive: true });
}

/** The dataset's one write is made to look dead before its commit, so all its files must go. */
export async function recoverers(setup: Setup): Promise<Contender[]> {
  const { rig, url } = setup;
  const copy = await copier(setup);
  const dataFiles = async () =>
    (await readdir(url, { recursive: true })).filter((name) => name.endsWith('.parquet'));
  const prepare = async () => {
    await copy();
    const id = (await dataFiles())[0]?.match(/part-(\w+)-/)?.[1];
    const commits = (await readdir(url)).filter((name) => name.startsWith('_lakekit.commit.'));
    for (const name of commits) await rm(join(url, name));
    const marker = join(url, `_lakekit.${id}.append.open`);
    await writeFile(marker, '');
    await utimes(marker, 0, 0);
  };
  const outcome = async () => {
    if ((await dataFiles()).length > 0) throw new Error("The dead write's files remain.");
    return 0;
  };
  const contenders = [rig.ours('recoverDataset', 'recover', { url }), rig.command('recover', url)];
  return writing(url, contenders, prepare).map((contender) => ({ ...contender, outcome }));
}

export async function replacers(setup: Setup, input: string): Promise<Contender[]> {
  const { rig, url, by } = setup;
  const args = { url, input, by, mode: 'overwrite_partitions' } as const;
  const contenders = [
    rig.ours('writeDataset', 'write', args),
    await rig.python('pyarrow, tuned', 'pyarrow_write', { ...args, threads: THREADS }),
  ];
  return writing(url, contenders, await copier(setup));
}

export async function upserters(setup: Setup, input: string, isLarge: boolean) {
  const { rig, url } = setup;
  const args = { url, input, mode: 'upsert' } as const;
  const contenders = [
    ...(isLarge ? [] : [rig.ours('writeDataset', 'stream', args)]),
    once(rig.command('write', input, url, '--mode', 'upsert', '--key', 'key')),
    await rig.python('DuckDB', 'duckdb_rewrite', args),
  ];
  return writing(url, contenders, await copier(setup));
}

export async function compactors(setup: Setup, rowsPerFile: number, isLarge: boolean) {
  const { rig, url } = setup;
  const contenders = [
    ...(isLarge ? [] : [rig.ours('compactDataset', 'compact', { url })]),
    once(rig.command('compact', url)),
    await rig.python('DuckDB', 'duckdb_rewrite', { url }),
  ];
  return writing(url, contenders, await copier(setup, rowsPerFile));
}
