import { appendFileSync, writeFileSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import type { PostgresServer } from '@lakekit/testkit';
import pg from 'pg';
import type { Bench, Contender } from '../../harness/contender.ts';

/** A statement that the library sent. A COPY has its data in `file`. */
export interface Recorded {
  readonly text: string;
  readonly file?: string;
}

type Query = string | { text: string } | (Writable & { text: string });

/** Runs `work` on a client of ours, and keeps all that it sends to the server. */
export async function record(
  bench: Bench,
  { url }: PostgresServer,
  work: (db: pg.Client) => Promise<unknown>,
): Promise<Recorded[]> {
  const folder = await mkdtemp(join(bench.folder, 'recording-'));
  const statements: Recorded[] = [];
  const client = new pg.Client({ connectionString: url });
  const send = client.query.bind(client) as (query: Query) => unknown;
  const query = (given: Query) => {
    if (typeof given === 'object' && 'write' in given) {
      const file = join(folder, `${statements.length}.tsv`);
      statements.push({ text: given.text, file });
      copyWrites(given, file);
    } else if (typeof given === 'object') {
      statements.push({ text: given.text });
    }
    return send(given);
  };
  await client.connect();
  try {
    await work(Object.assign(client, { query }));
  } finally {
    await client.end();
  }
  return statements;
}

function copyWrites(stream: Writable, file: string): void {
  const write = stream.write.bind(stream);
  writeFileSync(file, '');
  Object.assign(stream, {
    write(chunk: Uint8Array, done: () => void) {
      appendFileSync(file, chunk);
      return write(chunk, done);
    },
  });
}

/** psql sends the same statements, with the COPY text ready in files. */
export async function serverFloor(
  bench: Bench,
  postgres: PostgresServer,
  before: () => Promise<void>,
  work: (db: pg.Client) => Promise<unknown>,
): Promise<Contender> {
  await before();
  const lines = (await record(bench, postgres, work)).map(({ text, file }) =>
    file ? `\\${text.replace('from stdin', `from '${file}'`)}` : `${text};`,
  );
  const script = join(await mkdtemp(join(bench.folder, 'floor-')), 'floor.sql');
  await writeFile(script, lines.join('\n'));
  const command = [postgres.psql, postgres.url, '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', script];
  return { name: 'the server alone', role: 'floor', command, before };
}
