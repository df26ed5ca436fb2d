import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { commandOf, runPython } from '@lakekit/testkit';
import type { CbsStandIn, CbsTable, Row } from '@lakekit/testkit/odata/index';
import { type Contender, pythonJob } from '../../harness/contender.ts';

export const PEERS = {
  'ndjson, then pyarrow': 'through_ndjson',
  pandas: 'with_pandas',
  polars: 'with_polars',
  DuckDB: 'with_duckdb',
  'tuned pyarrow': 'with_tuned_pyarrow',
};

/** The rows, and for each of these columns the sum of its numbers or of its trimmed lengths. */
const CHECKSUM = `
import duckdb
term = lambda name, type: f'length(trim("{name}"::text))' if type == 'string' else f'round("{name}" * 10)::bigint'
sums = ', '.join(f'sum({term(*column)})' for column in args['types'].items())
result = duckdb.sql(f"select count(*), {sums} from read_parquet('{args['file']}')").fetchone()`;

/** The ways to get one table of a stand-in into a Parquet file. */
export class Contenders {
  readonly urls: string[];
  readonly #cbs: CbsStandIn;
  readonly #table: CbsTable;
  readonly #out: string;
  readonly #set: string;
  readonly #types: Record<string, string>;

  constructor(cbs: CbsStandIn, table: CbsTable, folder: string) {
    const isV3 = table.version === 'v3';
    this.#cbs = cbs;
    this.#table = table;
    this.#out = join(folder, 'out');
    this.#set = isV3 ? 'TypedDataSet' : 'Observations';
    const rows = table.sets[this.#set] ?? [];
    this.#types = typesOf(rows.at(0) ?? {});
    const pageSize = isV3 ? 10_000 : 100_000;
    this.urls = Array.from({ length: Math.ceil(rows.length / pageSize) }, (_, page) => {
      const query = [isV3 && '$format=json', page > 0 && `$skip=${page * pageSize}`].filter(
        Boolean,
      );
      return `${this.root}/${table.id}/${this.#set}${query.length > 0 ? '?' : ''}${query.join('&')}`;
    });
  }

  get root(): string {
    return this.#cbs.roots[this.#table.version];
  }

  /** Has the stand-in make its pages now, so that no contender waits for that. */
  async warm(): Promise<this> {
    for (const url of this.urls) await (await fetch(url)).arrayBuffer();
    return this;
  }

  cbs(name: string, ...flags: string[]): Contender {
    const { id } = this.#table;
    const command = [
      commandOf('odata-parquet'),
      'cbs',
      id,
      '--root',
      this.root,
      '--out',
      this.#out,
    ];
    return this.writing(
      name,
      'ours',
      [...command, ...flags],
      join(this.#out, id, `${this.#set}.parquet`),
    );
  }

  get(name: string, ...flags: string[]): Contender {
    const command = [commandOf('odata-parquet'), 'get', this.urls[0] ?? '', '--out', this.#out];
    return this.writing(name, 'ours', [...command, ...flags]);
  }

  async python(name: string, job: string, role: Contender['role'] = 'peer'): Promise<Contender> {
    const args = { urls: this.urls, types: this.#types, out: this.#out };
    const contender = this.writing(
      name,
      role,
      await pythonJob('odata-parquet/download.py', job, args),
    );
    return role === 'floor' ? { ...contender, outcome: async () => null } : contender;
  }

  writing(name: string, role: Contender['role'], command: string[], file = this.#out): Contender {
    return {
      name,
      role,
      command,
      before: () => rm(this.#out, { recursive: true, force: true }),
      outcome: () => runPython(CHECKSUM, { file, types: this.#types }),
    };
  }
}

function typesOf(row: Row): Record<string, string> {
  const typeOf = (name: string) => {
    if (/^(Omzet_|Value$)/.test(name)) return 'float64';
    if (name === 'Id') return 'int64';
    return /^ID$|_\d+$/.test(name) ? 'int32' : 'string';
  };
  return Object.fromEntries(Object.keys(row).map((name) => [name, typeOf(name)]));
}
