import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readWarehouse } from '@lakekit/redshift-dwh';
import {
  commandOf,
  outputOf,
  type PostgresServer,
  startDelayProxy,
  startMinio,
} from '@lakekit/testkit';
import {
  eventFileName,
  generateSparkify,
  toJsonLines,
  writeSparkify,
} from '@lakekit/testkit/redshift/index';
import { type Bench, type Contender, nodeJob } from '../../harness/contender.ts';
import { contentOf, reset, settle } from './database.ts';
import { upload } from './jobs.ts';

interface Size {
  readonly events: number;
  readonly songs: number;
}

type Sources = Readonly<Record<'events' | 'songs', string>>;

const COMMAND = commandOf('redshift-dwh');
const JOBS = new URL('./jobs.js', import.meta.url);
const LATENCY_MILLIS = 20;

const scaled = (bench: Bench, { events, songs }: Size) => ({
  events: bench.scaled(events),
  songs: bench.scaled(songs),
});
const label = ({ events, songs }: Size) => `${events} events, ${songs} songs`;
const newFolder = (bench: Bench) => mkdtemp(join(bench.folder, 'sparkify-'));

function runArgs(db: string, { events, songs }: Sources, model = 'sparkify'): string[] {
  return [
    'run',
    model,
    '--db',
    db,
    '--source',
    `events=${events}`,
    '--source',
    `songs=${songs}`,
    '--json',
  ];
}

function psql(
  postgres: PostgresServer,
  script: 'plain' | 'tuned',
  { events, songs }: Sources,
): Contender {
  const file = fileURLToPath(new URL(`../../../peers/redshift-dwh/${script}.sql`, import.meta.url));
  return {
    name: `psql, ${script}`,
    role: 'peer',
    command: [postgres.psql, postgres.url, '-Xq1', '-v', 'ON_ERROR_STOP=1', '-f', file],
    env: { EVENTS: events, SONGS: songs },
    ...freshOn(postgres),
  };
}

function freshOn(postgres: PostgresServer) {
  return { before: () => reset(postgres), outcome: () => contentOf(postgres) };
}

export async function compareFirstLoad(
  bench: Bench,
  postgres: PostgresServer,
  full: Size,
): Promise<void> {
  const size = scaled(bench, full);
  const name = `first load: ${label(size)}`;
  if (!bench.wants(name)) return;
  const sources = await writeSparkify(await newFolder(bench), size);
  const ours = { role: 'ours', ...freshOn(postgres) } as const;
  const library = {
    ...ours,
    name: 'loadWarehouse',
    command: nodeJob(JOBS, 'load', { db: postgres.url, sources }),
  };
  await bench.compare({
    name,
    contenders: [
      { ...ours, name: 'redshift-dwh run', command: [COMMAND, ...runArgs(postgres.url, sources)] },
      ...(full.events < 1_000_000 ? [library] : []),
      psql(postgres, 'plain', sources),
      psql(postgres, 'tuned', sources),
    ],
  });
}

/** A 31st day, beside a first load of all 31, which must give the same tables. */
export async function compareNextDay(
  bench: Bench,
  postgres: PostgresServer,
  full: Size,
  rule: 'latest' | 'history',
): Promise<void> {
  const size = scaled(bench, full);
  const name = `one more day, users by ${rule}: ${label(size)}`;
  if (!bench.wants(name)) return;
  const folder = await newFolder(bench);
  const sources = await writeSparkify(folder, size);
  const model = rule === 'history' ? await writeHistoryModel(folder) : 'sparkify';
  const args = runArgs(postgres.url, sources, model);
  const nextDay = join(sources.events, eventFileName(30));
  const tables = {
    users: 'user_id, level',
    '"time"': '*',
    songplays: 'start_time, user_id, song_id',
  };
  const common = {
    role: 'ours',
    command: [COMMAND, ...args],
    outcome: () => contentOf(postgres, tables),
  } as const;
  const loadMonth = async () => {
    await Promise.all([reset(postgres), rm(nextDay, { force: true })]);
    await outputOf(COMMAND, args);
    await settle(postgres);
    await writeFile(nextDay, toJsonLines(generateSparkify(size).eventsOfDay(30)));
  };
  await bench.compare({
    name,
    contenders: [
      { ...common, name: 'one more day', before: loadMonth },
      {
        ...common,
        name: 'the same, by loadWarehouse',
        before: loadMonth,
        command: nodeJob(JOBS, 'load', { model, db: postgres.url, sources }),
      },
      { ...common, name: 'nothing new' },
      { ...common, name: 'first load', before: () => reset(postgres) },
    ],
  });
}

async function writeHistoryModel(folder: string): Promise<string> {
  const model = JSON.parse(JSON.stringify((await readWarehouse('sparkify')).definition));
  const { columns, lookups } = model.facts.songplays;
  Object.assign(model.dimensions.users, { rule: { history: 'ts' }, surrogateKey: 'user_key' });
  columns.user_id = 'userid';
  lookups.user = { dimension: 'users', on: { user_id: 'userid' }, asOf: 'ts', unmatched: 'fail' };
  const file = join(folder, 'history.json');
  await writeFile(file, JSON.stringify(model));
  return file;
}

export async function compareTinyFiles(bench: Bench, postgres: PostgresServer): Promise<void> {
  const size = scaled(bench, { events: 8000, songs: 15_000 });
  const [onDisk, onS3] = ['a disk', 'S3'].map(
    (place) => `${size.songs} tiny files on ${place}`,
  ) as [string, string];
  if (!bench.wants(onDisk) && !bench.wants(onS3)) return;
  const sources = await writeSparkify(await newFolder(bench), { ...size, songsPerFile: 1 });
  const ours = (name: string, songs: string, env?: NodeJS.ProcessEnv): Contender => ({
    ...{ name, role: 'ours', command: [COMMAND, ...runArgs(postgres.url, { ...sources, songs })] },
    ...{ ...freshOn(postgres), ...(env && { env }) },
  });
  await bench.compare({
    name: onDisk,
    contenders: [ours('redshift-dwh run', sources.songs), psql(postgres, 'plain', sources)],
  });
  if (!bench.wants(onS3)) return;
  const minio = bench.own(await startMinio());
  const far = bench.own(await startDelayProxy(minio.endpoint, LATENCY_MILLIS));
  const bucket = await minio.createBucket();
  const names = await readdir(sources.songs);
  await upload(minio.clientConfig, bucket, sources.songs, names);
  const url = `s3://${bucket}/`;
  const env = { AWS_ENDPOINT_URL: minio.endpoint };
  await bench.compare({
    name: onS3,
    contenders: [
      ours('redshift-dwh run', url, env),
      ours(`the same, ${LATENCY_MILLIS} ms away`, url, { AWS_ENDPOINT_URL: far.endpoint }),
      {
        name: 'only the GETs, by the SDK',
        role: 'floor',
        command: nodeJob(JOBS, 'fetchAll', { bucket }),
        env,
      },
    ],
  });
}

export async function compareEmbedded(bench: Bench, full: Size): Promise<void> {
  const size = scaled(bench, full);
  const name = `embedded: ${label(size)}`;
  if (!bench.wants(name)) return;
  const folder = await newFolder(bench);
  const db = join(folder, 'db');
  const common = {
    role: 'ours',
    command: [COMMAND, ...runArgs(db, await writeSparkify(folder, size))],
    outcome: async (stdout: string) =>
      JSON.parse(stdout).tables.map(({ rows }: { rows: number }) => rows),
  } as const;
  const before = () => rm(db, { recursive: true, force: true });
  await bench.compare({
    name,
    contenders: [
      { ...common, name: 'first load', before },
      { ...common, name: 'nothing new' },
    ],
  });
}
