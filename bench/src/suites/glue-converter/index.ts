import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GlueConverter } from '@lakekit/glue-converter';
import { awsEnv, commandOf, runPython, startDelayProxy, startMinio } from '@lakekit/testkit';
import { type MemoryGlue, startMemoryGlue } from '@lakekit/testkit/glue/index';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { fingerprint, partitionsOf, resetTable, schemaOf } from './catalog.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const COMMAND = commandOf('glue-converter');
const DELAY_MS = 25;
const USUAL_WIDTH = 10;
const UPLOAD = `
  import boto3
  s3 = boto3.client("s3")
  for key in args:
    s3.put_object(Bucket="lake", Key=key, Body=b"rows")`;

interface Rig {
  readonly bench: Bench;
  readonly glue: MemoryGlue;
  readonly env: Record<string, string>;
}

type Entry = Pick<Contender, 'name' | 'role' | 'command'>;

export default async function suite(bench: Bench): Promise<void> {
  const glue = bench.own(await startMemoryGlue());
  const delayed = bench.own(await startDelayProxy(glue.endpoint, DELAY_MS));
  const rig = { bench, glue, env: awsEnv(delayed.endpoint) };
  for (const count of [10, 10_000, 100_000])
    await compareRegister(rig, bench.scaled(count), USUAL_WIDTH);
  await compareRegister(rig, bench.scaled(1000), 500);
  await compareNothingToDo(rig, bench.scaled(10_000));
  await compareAddColumn(rig, bench.scaled(10_000));
  await compareDiscover(rig, bench.scaled(2000), 1);
  await compareDiscover(rig, 2, bench.scaled(3000));
  await compareDeploy(rig, bench.scaled(100));
  await timeConvert(rig, 500);
}

function save({ bench }: Rig, name: string, value: unknown): string {
  const file = join(bench.folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
  return file;
}

/** awswrangler's partitions carry no columns, which is less work than ours. The last peer's do. */
async function peers(job: string, args: object, mayOmitColumns = true): Promise<Entry[]> {
  const peer = async (name: string, threads: number, withColumns: boolean): Promise<Entry> => ({
    name,
    role: 'peer',
    command: await pythonJob('glue-converter/boto.py', job, { ...args, threads, withColumns }),
  });
  if (!mayOmitColumns)
    return [await peer('boto3 in turn', 1, true), await peer('boto3, 16 threads', 16, true)];
  return [
    await peer('boto3 in turn, no columns', 1, false),
    await peer('boto3, 16 threads, no columns', 16, false),
    await peer('boto3, 16 threads', 16, true),
  ];
}

function ours(job: string, args: unknown, command?: readonly string[]): Entry[] {
  const library: Entry = { name: 'library', role: 'ours', command: nodeJob(JOBS, job, args) };
  return command
    ? [library, { name: 'command', role: 'ours', command: [COMMAND, ...command] }]
    : [library];
}

function compare(
  { bench, glue, env }: Rig,
  name: string,
  entries: readonly Entry[],
  shared: Pick<Contender, 'before' | 'outcome' | 'env'>,
): Promise<void> {
  const outcome = () => fingerprint(glue, false);
  return bench.compare({
    name,
    contenders: entries.map((entry) => ({ env, outcome, ...shared, ...entry })),
  });
}

async function compareRegister(rig: Rig, count: number, width: number): Promise<void> {
  const name = `register ${count} partitions, ${width} columns`;
  if (!rig.bench.wants(name)) return;
  const file = save(rig, 'partitions.json', partitionsOf(count));
  const entries = [
    ...ours('register', { file }, ['sync', 'bench.events', '--partitions', file]),
    ...(await peers('register', { file })),
  ];
  await compare(rig, name, entries, { before: () => resetTable(rig.glue, schemaOf(width), []) });
}

async function compareNothingToDo(rig: Rig, count: number): Promise<void> {
  const name = `sync ${count} partitions that are registered`;
  if (!rig.bench.wants(name)) return;
  const partitions = partitionsOf(count);
  const file = save(rig, 'partitions.json', partitions);
  const entries = [...ours('register', { file }), ...(await peers('register', { file }))];
  await compare(rig, name, entries, {
    before: () => resetTable(rig.glue, schemaOf(USUAL_WIDTH), partitions),
  });
}

async function compareAddColumn(rig: Rig, count: number): Promise<void> {
  const name = `add a column to a table and its ${count} partitions`;
  if (!rig.bench.wants(name)) return;
  const schema = save(rig, 'schema.json', schemaOf(USUAL_WIDTH));
  await compare(
    rig,
    name,
    [...ours('addColumn', { schema }), ...(await peers('add_column', {}, false))],
    {
      before: () => resetTable(rig.glue, schemaOf(USUAL_WIDTH), partitionsOf(count)),
      outcome: () => fingerprint(rig.glue, true),
    },
  );
}

async function compareDiscover(rig: Rig, count: number, filesEach: number): Promise<void> {
  const name = `find and register ${count} partitions of ${filesEach} files`;
  if (!rig.bench.wants(name)) return;
  const minio = rig.bench.own(await startMinio());
  const delayed = rig.bench.own(await startDelayProxy(minio.endpoint, DELAY_MS));
  await minio.createBucket('lake');
  const keys = partitionsOf(count).flatMap(({ location }) =>
    Array.from(
      { length: filesEach },
      (_, index) => `${location.slice('s3://lake/'.length)}${index}.parquet`,
    ),
  );
  await runPython(UPLOAD, keys, { env: minio.env });
  const entries = [
    ...ours('discover', null, ['sync', 'bench.events']),
    ...(await peers('discover', {})),
  ];
  await compare(rig, name, entries, {
    env: { ...rig.env, AWS_ENDPOINT_URL_S3: delayed.endpoint },
    before: () => resetTable(rig.glue, schemaOf(USUAL_WIDTH), []),
  });
}

async function compareDeploy(rig: Rig, count: number): Promise<void> {
  const name = `deploy a folder of ${count} schemas`;
  if (!rig.bench.wants(name)) return;
  const schemas = Array.from({ length: count }, (_, index) =>
    schemaOf(USUAL_WIDTH, `table_${index}`),
  );
  for (const schema of schemas) save(rig, `schemas/${schema.name}.json`, schema);
  const file = save(
    rig,
    'inputs.json',
    schemas.map((schema) => new GlueConverter().generateFromMeta(schema)),
  );
  const onEach = (operation: string) =>
    schemas.map(({ name: Name = '' }) =>
      rig.glue.catalog(operation, { DatabaseName: 'bench', Name }),
    );
  const entries: Entry[] = [
    {
      name: 'command',
      role: 'ours',
      command: [COMMAND, 'deploy', join(rig.bench.folder, 'schemas')],
    },
    {
      name: 'boto3 in turn',
      role: 'peer',
      command: await pythonJob('glue-converter/boto.py', 'create_tables', { file }),
    },
  ];
  await compare(rig, name, entries, {
    before: () => Promise.allSettled(onEach('DeleteTable')),
    outcome: () => Promise.all(onEach('GetTable')),
  });
}

function timeConvert(rig: Rig, width: number): Promise<void> {
  const args = { schema: save(rig, 'wide.json', schemaOf(width)), times: 100 };
  return rig.bench.compare({
    name: `convert a schema of ${width} columns, 100 times`,
    contenders: ours('convert', args),
  });
}
