import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  commandOf,
  outputOf,
  type PostgresServer,
  programOnPath,
  queryPostgres,
} from '@lakekit/testkit';
import type { Contender } from '../../harness/contender.ts';
import { definitionOf, type Shape } from './shapes.ts';

export const JOBS = new URL('./jobs.js', import.meta.url);

type Step = () => Promise<unknown>;

/** Ways to fill the table `t` of one shape. Each starts in an empty schema, after a checkpoint. */
export class Loaders {
  readonly #server: PostgresServer;
  readonly #shape: Shape;
  readonly #names: string;

  constructor(server: PostgresServer, shape: Shape) {
    this.#server = server;
    this.#shape = shape;
    this.#names = shape.map(([name]) => name).join(', ');
  }

  /** A step that makes the table by hand. */
  table(constraints = ''): Step {
    return () =>
      queryPostgres(
        this.#server.url,
        `create table t (${definitionOf(this.#shape)}${constraints})`,
      );
  }

  command(args: readonly string[]): [string, ...string[]] {
    return [commandOf('pg-ingest'), ...args, '--db', this.#server.url, '--table', 't'];
  }

  psqlCommand(statements: readonly string[]): [string, ...string[]] {
    const { psql, url } = this.#server;
    return [
      psql,
      url,
      '-Xq1',
      '-v',
      'ON_ERROR_STOP=1',
      ...statements.flatMap((text) => ['-c', text]),
    ];
  }

  contender(
    name: string,
    role: Contender['role'],
    command: readonly string[],
    ...steps: Step[]
  ): Contender {
    const { url, superuserUrl } = this.#server;
    const before = async () => {
      await queryPostgres(url, 'drop schema public cascade; create schema public');
      for (const step of steps) await step();
      await queryPostgres(superuserUrl, 'checkpoint');
    };
    const digest = `select count(*), sum(hashtext(row(${this.#names})::text)) from t`;
    return { name, role, command, before, outcome: () => queryPostgres(url, digest) };
  }

  ours(name: string, args: readonly string[], ...steps: Step[]): Contender {
    return this.contender(name, 'ours', this.command(args), ...steps);
  }

  psql(name: string, statements: readonly string[], ...steps: Step[]): Contender {
    return this.contender(name, 'peer', this.psqlCommand(statements), ...steps);
  }

  /** What a later load meets: a table that has been vacuumed and analysed since this one. */
  loaded(args: readonly string[]): Step {
    return async () => {
      const [program, ...rest] = this.command(args);
      await outputOf(program, rest);
      await queryPostgres(this.#server.url, 'vacuum analyze t');
    };
  }

  copy(file: string, into = 't'): string {
    const from = file.endsWith('.gz') ? `program 'gzip -dc "${file}"'` : `'${file}'`;
    return `\\copy ${into} (${this.#names}) from ${from} csv header`;
  }

  stage(file: string): string[] {
    return [
      "set work_mem = '128MB'",
      `create temp table s (${definitionOf(this.#shape)})`,
      this.copy(file, 's'),
      'analyze s (id)',
    ];
  }

  /** The usual script, which fails on a repeated key and rewrites every row. */
  plainUpsert(file: string): string[] {
    return [
      `create temp table s (${definitionOf(this.#shape)})`,
      this.copy(file, 's'),
      `insert into t select * from s on conflict (id) do update set (${this.#names}) = row(excluded.*)`,
    ];
  }

  /** Does what a keyed load does: the last row of a key wins, and unchanged rows are left alone. */
  upsert(file: string): string[] {
    return [
      "set work_mem = '128MB'",
      `create temp table s (${definitionOf(this.#shape)}, line bigserial)`,
      this.copy(file, 's'),
      `insert into t select distinct on (id) ${this.#names} from s order by id, line desc
        on conflict (id) do update set (${this.#names}) = row(excluded.*) where t is distinct from excluded`,
    ];
  }

  /** Closes the versions that differ, and adds those that are then lacking. */
  history(file: string): string[] {
    const row = (table: string) => `(${this.#shape.map(([name]) => `${table}.${name}`)})`;
    return [
      ...this.stage(file),
      `update t set valid_to = now(), is_current = false from s
        where t.id = s.id and is_current and ${row('t')} is distinct from ${row('s')}`,
      `insert into t select *, now(), null, true from s
        where not exists (select from t where t.id = s.id and is_current)`,
    ];
  }

  /** With its defaults and with larger batches, or not at all if it is not installed. */
  pgloader(file: string, folder: string): Contender[] {
    const program = programOnPath('pgloader');
    if (!program) return [];
    const settings = {
      pgloader: '',
      'pgloader, tuned': ', on error stop, workers = 2, batch rows = 100000',
    };
    return Object.entries(settings).map(([name, more], index) => {
      const script = join(folder, `${index}.load`);
      const text = `LOAD CSV FROM '${file}' INTO ${this.#server.url} TARGET TABLE t
        WITH skip header = 1, fields optionally enclosed by '"', fields escaped by double-quote,
          fields terminated by ','${more};`;
      writeFileSync(script, text);
      const command = [program, '--quiet', '--root-dir', join(folder, 'pgloader'), script];
      return { ...this.contender(name, 'peer', command, this.table()), runs: 1 };
    });
  }
}
