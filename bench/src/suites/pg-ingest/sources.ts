import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { commandOf } from '@lakekit/testkit';
import { type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { JOBS } from './contenders.ts';
import type { Workload } from './workload.ts';

export async function gzip(load: Workload): Promise<void> {
  const file = await load.file('a.csv.gz');
  await load.compare(
    load.ours('command', [file, '--no-raw']),
    load.psql('psql \\copy from gzip', [load.copy(file)], load.table()),
  );
}

export async function standardInput(load: Workload): Promise<void> {
  const redirected = ['sh', '-c', 'exec "$@" < "$0"', await load.file()];
  const copy = load.psqlCommand(['\\copy t from pstdin csv header']);
  await load.compare(
    load.contender('command', 'ours', [
      ...redirected,
      process.execPath,
      ...load.command(['-', '--no-raw']),
    ]),
    load.contender('psql \\copy', 'peer', [...redirected, ...copy], load.table()),
  );
}

export async function jsonLines(load: Workload): Promise<void> {
  const file = await load.file('a.jsonl');
  const script = [
    'create temp table s (doc jsonb)',
    `\\copy s from '${file}'`,
    'insert into t select r.* from s, jsonb_populate_record(null::t, doc) r',
  ];
  await load.compare(
    load.ours('command', [file, '--no-raw']),
    load.psql('psql through jsonb', script, load.table()),
  );
}

export async function objects(load: Workload): Promise<void> {
  const args = { db: load.url, rows: load.rows };
  const job = (name: string, role: Contender['role'], work: string) =>
    load.contender(name, role, nodeJob(JOBS, work, args), load.table());
  await load.compare(
    job('ingest(objects)', 'ours', 'loadObjects'),
    job('ingest(Arrow table)', 'ours', 'loadArrow'),
    job('pg, insert from arrays', 'peer', 'insertObjects'),
    {
      ...load.psql('psql \\copy of the same rows', [load.copy(await load.file())], load.table()),
      role: 'floor',
    },
  );
}

export async function smallFiles(load: Workload): Promise<void> {
  const files: string[] = [];
  for (let first = 0; first < load.rows; first += 10)
    files.push(await load.file(`small/${first}.csv`, { first }, 10));
  const script = join(load.folder, 'copy.sql');
  await writeFile(
    script,
    files.map((file) => `${load.copy(file)}\n`),
  );
  await load.compare(
    load.ours('command', [join(load.folder, 'small'), '--no-raw']),
    load.contender(
      'psql \\copy of each',
      'peer',
      [...load.psqlCommand([]), '-f', script],
      load.table(),
    ),
  );
}

export async function embedded(load: Workload): Promise<void> {
  const db = join(load.folder, 'db');
  const program = commandOf('pg-ingest');
  const command = [program, await load.file(), '--db', db, '--no-raw', '--force', '--json'];
  const outcome = async (stdout: string) => JSON.parse(stdout).inserted;
  const before = () => rm(db, { recursive: true, force: true });
  await load.compare(
    { name: 'new folder', role: 'ours', command, outcome, before },
    { name: 'existing folder', role: 'ours', command, outcome },
    { name: 'opening it', role: 'floor', command: [program, 'query', 'select 1', '--db', db] },
  );
}

async function scanBesidePeers(load: Workload, file: string): Promise<void> {
  const peer = async (name: string, work: string): Promise<Contender> => ({
    name,
    role: 'peer',
    command: await pythonJob('pg-ingest/scan.py', work, { file }),
  });
  await load.compare(
    { name: 'scanFile()', role: 'ours', command: nodeJob(JOBS, 'scan', { file }) },
    await peer('pyarrow', 'with_pyarrow'),
    await peer('DuckDB', 'with_duckdb'),
  );
}

export async function scan(load: Workload): Promise<void> {
  await scanBesidePeers(load, await load.file());
}

export async function scanJsonLines(load: Workload): Promise<void> {
  await scanBesidePeers(load, await load.file('a.jsonl'));
}
