import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { commandOf, outputOf, programOnPath, startPostgres } from '@lakekit/testkit';
import { type Bench, nodeJob, pythonJob } from '../../harness/contender.ts';
import { type Input, Workload } from './workload.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const KEYED = ['--key', 'id', '--no-raw'];

const NARROW: Input = { shape: 'narrow', rows: 1_000_000 };
const QUOTED: Input = { shape: 'quoted', rows: 500_000 };
const SLIM: Input = { shape: 'slim', rows: 100_000 };
const TEXT_KEYS: Input = { shape: 'text keys in no order', rows: 1_000_000 };
const TIMESTAMPS: Input = { shape: 'decimals and timestamps', rows: 500_000 };
const HUGE: Input = { shape: 'narrow', rows: 10_000_000, runs: 1 };
const OTHERS: readonly Input[] = [
  { shape: 'narrow', rows: 100 },
  HUGE,
  { shape: 'quoted', rows: 5_000_000, runs: 1 },
  { shape: '500 columns', rows: 10_000 },
  { shape: 'long non-ASCII text', rows: 50_000 },
  { shape: 'mostly null', rows: 500_000 },
  TIMESTAMPS,
  { ...NARROW, ending: 'csv.gz' },
];

export default async function suite(bench: Bench): Promise<void> {
  const server = bench.own(await startPostgres({ durable: true }));
  if (!programOnPath('pgloader'))
    console.error('pgloader is not installed (Debian has it), so it is left out.');
  const run = async (
    name: string,
    input: Input,
    compare: (workload: Workload) => Promise<void>,
  ) => {
    const workload = new Workload(bench, server, name, input);
    if (bench.wants(workload.name)) await compare(workload).finally(() => workload.clear());
  };
  for (const input of [NARROW, QUOTED, SLIM]) {
    await run('append', input, append);
    await run('append beside pgloader', input, appendBesidePgloader);
  }
  for (const input of OTHERS) await run('append', input, append);
  for (const input of [NARROW, QUOTED, SLIM, TEXT_KEYS, HUGE]) {
    await run('first keyed load', input, firstKeyedLoad);
    await run('reload with 1% changed', input, reload);
  }
  await run('history with 1% changed', NARROW, history);
  await run('JSON Lines', { ...NARROW, ending: 'jsonl' }, jsonLines);
  await run('plain objects', NARROW, plainObjects);
  await run('files of 10 rows', { shape: 'narrow', rows: 100_000 }, smallFiles);
  await run('embedded', SLIM, embedded);
  for (const input of [NARROW, QUOTED, TIMESTAMPS]) await run('scanFile', input, scan);
}

const running =
  ([program, ...args]: readonly [string, ...string[]]) =>
  () =>
    outputOf(program, args);

async function append(load: Workload): Promise<void> {
  const file = await load.file('a');
  await load.compare(
    load.contender('--no-raw, new table', 'ours', load.command([file, '--no-raw'])),
    load.contender(
      '--no-raw, existing table',
      'ours',
      load.command([file, '--no-raw']),
      load.table(),
    ),
    load.contender('with the raw table', 'ours', load.command([file])),
    load.contender('psql \\copy', 'peer', load.psqlCommand([load.copy(file)]), load.table()),
  );
}

async function appendBesidePgloader(load: Workload): Promise<void> {
  const file = await load.file('a');
  const ours = load.contender('--no-raw, new table', 'ours', load.command([file, '--no-raw']));
  await load.compare(ours, ...load.pgloader(file, load.folder));
}

async function firstKeyedLoad(load: Workload): Promise<void> {
  const file = await load.file('a');
  const table = load.table(', primary key (id)');
  await load.compare(
    load.contender('--no-raw', 'ours', load.command([file, ...KEYED])),
    load.contender('psql upsert', 'peer', load.psqlCommand(load.upsert(file)), table),
    load.contender(
      'psql upsert, same work',
      'peer',
      load.psqlCommand(load.carefulUpsert(file)),
      table,
    ),
  );
}

async function reload(load: Workload): Promise<void> {
  const file = await load.file('b', { isChanged: true });
  const steps = [running(load.command([await load.file('a'), ...KEYED])), load.settle()];
  await load.compare(
    load.contender('--no-raw', 'ours', load.command([file, ...KEYED]), ...steps),
    load.contender('psql upsert', 'peer', load.psqlCommand(load.upsert(file)), ...steps),
    load.contender(
      'psql upsert, same work',
      'peer',
      load.psqlCommand(load.carefulUpsert(file)),
      ...steps,
    ),
  );
}

async function history(load: Workload): Promise<void> {
  const file = await load.file('b', { isChanged: true });
  const flags = [...KEYED, '--on-change', 'history'];
  const steps = [running(load.command([await load.file('a'), ...flags])), load.settle()];
  await load.compare(
    load.contender('--no-raw', 'ours', load.command([file, ...flags]), ...steps),
    load.contender('psql script', 'peer', load.psqlCommand(load.history(file)), ...steps),
  );
}

async function jsonLines(load: Workload): Promise<void> {
  const file = await load.file('a');
  const script = [
    'create temp table s (doc jsonb)',
    `\\copy s from '${file}'`,
    'insert into t select r.* from s, jsonb_populate_record(null::t, doc) r',
  ];
  await load.compare(
    load.contender('--no-raw', 'ours', load.command([file, '--no-raw'])),
    load.contender('psql through jsonb', 'peer', load.psqlCommand(script), load.table()),
  );
}

async function plainObjects(load: Workload): Promise<void> {
  const job = nodeJob(JOBS, 'loadObjects', { db: load.url, rows: load.rows });
  const copy = load.psqlCommand([load.copy(await load.file('a'))]);
  await load.compare(
    load.contender('ingest()', 'ours', job, load.table()),
    load.contender('psql \\copy of the same rows', 'peer', copy, load.table()),
  );
}

async function smallFiles(load: Workload): Promise<void> {
  const files: string[] = [];
  for (let first = 0; first < load.rows; first += 10)
    files.push(await load.file(`${first}`, { first }, 10));
  const script = join(load.folder, 'copy.sql');
  await writeFile(
    script,
    files.map((file) => `${load.copy(file)}\n`),
  );
  await load.compare(
    load.contender('--no-raw', 'ours', load.command([load.folder, '--no-raw'])),
    load.contender(
      'psql \\copy of each',
      'peer',
      [...load.psqlCommand([]), '-f', script],
      load.table(),
    ),
  );
}

async function embedded(load: Workload): Promise<void> {
  const db = join(load.folder, 'db');
  const command = [commandOf('pg-ingest'), await load.file('a'), '--db', db, '--force', '--json'];
  const outcome = async (stdout: string) => JSON.parse(stdout).inserted;
  await load.compare(
    {
      name: 'new folder',
      role: 'ours',
      command,
      outcome,
      before: () => rm(db, { recursive: true, force: true }),
    },
    { name: 'existing folder', role: 'ours', command, outcome },
    {
      name: 'select 1',
      role: 'floor',
      command: [commandOf('pg-ingest'), 'query', 'select 1', '--db', db],
    },
  );
}

async function scan(load: Workload): Promise<void> {
  const args = { file: await load.file('a') };
  await load.compare(
    { name: 'scanFile', role: 'ours', command: nodeJob(JOBS, 'scan', args) },
    {
      name: 'pyarrow',
      role: 'peer',
      command: await pythonJob('pg-ingest/scan.py', 'with_pyarrow', args),
    },
    {
      name: 'DuckDB',
      role: 'peer',
      command: await pythonJob('pg-ingest/scan.py', 'with_duckdb', args),
    },
  );
}
