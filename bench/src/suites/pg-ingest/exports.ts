import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  commandOf,
  installToolset,
  type PostgresServer,
  queryPostgres,
  runPython,
} from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob, once, pythonJob } from '../../harness/contender.ts';
import { SHAPES, writeRows } from './shapes.ts';

interface Size {
  readonly rows: number;
  readonly runs?: number;
}

type Prepare = (rows: number) => Promise<Contender[]>;

const JOBS = new URL('./export-jobs.js', import.meta.url);
const ONE_PROGRAM = fileURLToPath(new URL('./one-program.js', import.meta.url));
const PYTHON = { name: 'python-psycopg', packages: ['python=3.12', 'psycopg', 'pyarrow'] };
const USUAL: Size = { rows: 1_000_000 };
/** Shows that a pipe's memory does not grow with its rows. */
const TENFOLD: Size = { rows: 10_000_000, runs: 1 };
const QUERY = 'select * from orders';
const ORDERS = `
  select n::bigint as id, (array['oak', 'elm', 'maple', 'birch'])[n % 4 + 1] as kind,
    (abs(hashint4(n) % 100000) / 100.0)::numeric(12,2) as price, n % 997 as units,
    timestamptz '2024-01-01Z' + n * interval '7 seconds' as sent`;
const DIGEST = `
import duckdb
result = duckdb.execute(
    "select count(*), sum(hash(id, kind, price::varchar, units))::varchar from read_parquet(?)",
    [args + "/*.parquet"],
).fetchone()`;

/** From PostgreSQL and from CSV to Parquet on disk. */
export async function exportTables(bench: Bench, server: PostgresServer): Promise<void> {
  const exporters = new Exporters(await server.createDatabase(), join(bench.folder, 'parquet'));
  const file = join(bench.folder, 'orders.csv');
  const compare = async (job: string, size: Size, prepare: Prepare) => {
    const rows = bench.scaled(size.rows);
    const name = `${job}: ${rows.toLocaleString('en')} rows`;
    if (bench.wants(name)) await bench.compare({ ...size, name, contenders: await prepare(rows) });
  };
  await compare('PostgreSQL to Parquet', USUAL, async (rows) => {
    await exporters.fillTable(rows);
    return exporters.besidePeers(server.psql);
  });
  await compare('pipe from CSV to Parquet', USUAL, async (rows) => {
    await writeRows(file, SHAPES.narrow, rows);
    return exporters.pipeAndProgram('scan', file);
  });
  for (const size of [USUAL, TENFOLD]) {
    await compare('pipe from PostgreSQL to Parquet', size, async (rows) => {
      await exporters.fillTable(rows);
      return exporters.pipeAndProgram('query', QUERY);
    });
  }
  await rm(file, { force: true });
  await queryPostgres(exporters.db, 'drop table if exists orders');
}

/** Ways to fill one folder with Parquet. Each starts with the folder empty. */
class Exporters {
  readonly db: string;
  readonly #folder: string;

  constructor(db: string, folder: string) {
    this.db = db;
    this.#folder = folder;
  }

  async fillTable(rows: number): Promise<void> {
    await queryPostgres(
      this.db,
      `drop table if exists orders;
      create unlogged table orders as ${ORDERS} from generate_series(1, ${rows}) n`,
    );
    await queryPostgres(this.db, 'vacuum analyze orders');
  }

  async besidePeers(psql: string): Promise<Contender[]> {
    const folder = this.#folder;
    const args = { db: this.db, query: QUERY, folder, file: join(folder, 'orders.parquet') };
    const python = join(await installToolset(PYTHON), 'bin', 'python');
    const peer = async (name: string, work: string) => {
      const [, ...job] = await pythonJob('pg-ingest/export.py', work, args);
      return this.#contender(name, 'peer', [python, ...job]);
    };
    const copy = [psql, this.db, '-Xq', '-c', `\\copy (${QUERY}) to '${folder}/orders.csv' csv`];
    return [
      this.#contender('scanQuery()', 'ours', nodeJob(JOBS, 'exportQuery', args)),
      once(await peer('psycopg with pyarrow', 'with_cursor')),
      once(await peer('psycopg with pyarrow, by COPY', 'with_copy')),
      { name: 'psql \\copy to CSV', role: 'floor', command: copy, before: () => this.#empty() },
    ];
  }

  /** Both are timed whole, with the start of Node. */
  pipeAndProgram(command: 'scan' | 'query', input: string): Contender[] {
    const line = '"$0" "$1" "$2" "$3" --arrow | "$0" "$4" write - "$5"';
    const reader = [commandOf('pg-ingest'), command, input];
    const words = [process.execPath, ...reader, commandOf('s3-dataset'), this.#folder];
    return [
      this.#contender('pipe', 'ours', ['sh', '-c', line, ...words]),
      this.#contender('one program', 'peer', [ONE_PROGRAM, command, input, this.#folder]),
    ];
  }

  #contender(name: string, role: Contender['role'], command: readonly string[]): Contender {
    return {
      name,
      role,
      command,
      env: { DATABASE_URL: this.db },
      before: () => this.#empty(),
      outcome: () => runPython(DIGEST, this.#folder),
    };
  }

  async #empty(): Promise<void> {
    await rm(this.#folder, { recursive: true, force: true });
    await mkdir(this.#folder);
  }
}
