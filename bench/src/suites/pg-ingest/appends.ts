import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Contender, nodeJob } from '../../harness/contender.ts';
import { JOBS } from './contenders.ts';
import type { Workload } from './workload.ts';

function intoNewTable(load: Workload, file: string): Contender {
  return load.ours('command', [file, '--no-raw']);
}

function copy(load: Workload, file: string): Contender {
  return load.psql('psql \\copy', [load.copy(file)], load.table());
}

export async function append(load: Workload): Promise<void> {
  const file = await load.file();
  await load.compare(intoNewTable(load, file), copy(load, file));
}

export async function appendEveryWay(load: Workload): Promise<void> {
  const file = await load.file();
  await load.compare(
    intoNewTable(load, file),
    load.ours('command, existing table', [file, '--no-raw'], load.table()),
    load.contender('ingest()', 'ours', nodeJob(JOBS, 'loadFile', { db: load.url, file })),
    copy(load, file),
    ...load.pgloader(file, load.folder),
  );
}

/** The peer's raw table gets no line numbers. */
export async function withRaw(load: Workload): Promise<void> {
  const file = await load.file();
  const script = [
    load.copy(file),
    "create table t_raw (load_id bigint default 1, file text default 'a.csv', line bigint default 1, record text, skipped text)",
    `\\copy t_raw (record) from '${file}' (header, format csv, delimiter e'\\x01', quote e'\\x02')`,
  ];
  await load.compare(
    load.ours('command', [file]),
    load.psql('psql \\copy twice', script, load.table()),
  );
}

export async function replace(load: Workload): Promise<void> {
  const file = await load.file();
  const filled = load.loaded([file, '--no-raw']);
  await load.compare(
    load.ours('command', [file, '--no-raw', '--mode', 'replace'], filled),
    load.psql('psql truncate, \\copy', ['truncate t', load.copy(file)], filled),
  );
}

export async function aggregate(load: Workload): Promise<void> {
  const file = await load.file();
  const totals = 'create table totals as select kind, count(*), sum(price) from t group by kind';
  await load.compare(
    load.ours('command', [file, '--no-raw', '--group-by', 'kind', '--sum', 'price']),
    load.psql('psql script', [load.copy(file), totals], load.table()),
  );
}

/** `\copy` stops at the first, so it gets the clean file. */
export async function rejects(load: Workload): Promise<void> {
  const clean = await load.file();
  const file = join(load.folder, 'bad.csv');
  await writeFile(file, (await readFile(clean, 'utf8')).replace(/^\d+000,.*\n/gm, '$&0,oak,x,1\n'));
  await load.compare(
    load.ours('command', [file, '--no-raw', '--max-rejects', `${load.rows}`], load.table()),
    { ...copy(load, clean), name: 'psql \\copy of the good rows', role: 'floor' },
  );
}
