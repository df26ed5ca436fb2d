import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { commandOf, runPython } from '@lakekit/testkit';
import { type Contender, nodeJob, once, pythonJob } from '../../harness/contender.ts';

export const JOBS = new URL('./jobs.js', import.meta.url);
const PEERS = {
  'ndjson, then pyarrow': 'through_ndjson',
  polars: 'with_polars',
  DuckDB: 'with_duckdb',
  'running DuckDB, from disk': 'with_running_duckdb',
  'tuned pyarrow': 'with_tuned_pyarrow',
};

/** The rows, and for each of these columns the sum of its numbers or of its lengths as text. */
const CHECKSUM = `
import duckdb
is_number = lambda type: type.startswith(('int', 'float', 'decimal'))
term = lambda name, type: f'round("{name}" * 10)::bigint' if is_number(type) else f'length(trim("{name}"::text))'
sums = ', '.join(f'sum({term(*column)})' for column in args['types'].items())
result = duckdb.sql(f"select count(*), {sums} from read_parquet('{args['file']}')").fetchone()`;

/** A set that a stand-in has ready. */
export interface Served {
  /** Of each page. */
  readonly urls: readonly string[];
  readonly types: Readonly<Record<string, string>>;
  /** Of a CBS table. */
  readonly table?: { readonly id: string; readonly root: string; readonly set: string };
}

/** The ways to get one set into a Parquet file. */
export class Contenders {
  readonly #served: Served;
  readonly #out: string;
  readonly #checked: Served['types'];

  /** @param checked The columns of the file that all must agree on. */
  constructor(served: Served, folder: string, checked = served.types) {
    this.#served = served;
    this.#out = join(folder, 'out');
    this.#checked = checked;
  }

  cbs(name: string, ...flags: string[]): Contender {
    const { id = '', root = '', set } = this.#served.table ?? {};
    const command = [commandOf('odata-parquet'), 'cbs', id, '--root', root, '--out', this.#out];
    const file = `${flags.includes('--wide') ? 'Wide' : set}.parquet`;
    return this.#writing(name, 'ours', [...command, ...flags], join(this.#out, id, file));
  }

  get(name: string, ...flags: string[]): Contender {
    const url = this.#served.urls[0] ?? '';
    const command = [commandOf('odata-parquet'), 'get', url, '--out', this.#out];
    return this.#writing(name, 'ours', [...command, ...flags]);
  }

  /** `get --arrow` into s3-dataset, which writes a folder. */
  pipe(): Contender {
    const line = '"$0" "$1" get "$2" --arrow | "$0" "$3" write - "$4"';
    const reader = [commandOf('odata-parquet'), this.#served.urls[0] ?? ''];
    const words = [process.execPath, ...reader, commandOf('s3-dataset'), this.#out];
    return this.#writing(
      'pipe',
      'ours',
      ['sh', '-c', line, ...words],
      join(this.#out, '*.parquet'),
    );
  }

  /** A program of its own that calls the library, timed whole like the others. */
  library(): Contender {
    const { table, urls } = this.#served;
    const args = { ...table, url: urls[0], out: this.#out };
    if (!table) return this.#writing('library', 'ours', nodeJob(JOBS, 'toParquet', args));
    const file = join(this.#out, table.id, `${table.set}.parquet`);
    return this.#writing('library', 'ours', nodeJob(JOBS, 'download', args), file);
  }

  /** Ours gives Arrow batches and writes no file. Its outcome is the number of rows. */
  scan(name: 'scanCbsTable' | 'scanEntitySet'): Contender {
    const args = { ...this.#served.table, url: this.#served.urls[0] };
    const job = name === 'scanCbsTable' ? 'scanTable' : 'scanSet';
    return { name, role: 'ours', command: nodeJob(JOBS, job, args) };
  }

  async peer(name: keyof typeof PEERS, task: Task = {}): Promise<Contender> {
    const { urls, types } = this.#served;
    const args = { urls, types, out: this.#out, ...task };
    const command = await pythonJob('odata-parquet/download.py', PEERS[name], args);
    return task.writes === false
      ? { name, role: 'peer', command }
      : this.#writing(name, 'peer', command);
  }

  fetchingAlone(): Promise<Contender> {
    return fetchingAlone(this.#served.urls).then(once);
  }

  encodingAlone(options: object = {}): Contender {
    const args = { ...this.#served.table, url: this.#served.urls[0], options };
    const command = nodeJob(JOBS, 'onlyEncode', args);
    return { name: 'parquet-wasm alone', role: 'floor', command, runs: 1 };
  }

  #writing(name: string, role: Contender['role'], command: string[], file = this.#out): Contender {
    return {
      name,
      role,
      command,
      before: () => rm(this.#out, { recursive: true, force: true }),
      outcome: () => runPython(CHECKSUM, { file, types: this.#checked }),
    };
  }
}

/** What a peer does besides reading the pages with the given types. */
export interface Task {
  readonly writes?: false;
  /** Finds the types from all the rows. */
  readonly infers?: true;
  readonly shape?: 'labels' | 'wide';
}

/** Asks for what the job needs, and does nothing with it. */
export async function fetchingAlone(urls: readonly string[]): Promise<Contender> {
  const command = await pythonJob('odata-parquet/download.py', 'only_fetch', { urls });
  return { name: 'fetching alone', role: 'floor', command };
}
