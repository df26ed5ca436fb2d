import { execFile } from 'node:child_process';
import { chown, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findProgram } from '../programs.ts';
import { freePort, makeTempDir, type Server, startServerProcess } from './process.ts';

const TOOLSET = { name: 'postgresql', packages: ['postgresql'] };
const PASSWORD = 'dummypassword';
const NOBODY = 65_534;
const NOT_DURABLE = ['fsync=off', 'synchronous_commit=off', 'full_page_writes=off'];

export interface PostgresServer extends Server {
  /** An empty database, as its owner, who is no superuser. */
  readonly url: string;
  readonly superuserUrl: string;
  readonly psql: string;
  /** Another empty database like that of `url`. */
  createDatabase(): Promise<string>;
}

export interface PostgresOptions {
  /** Keeps the server's own settings for syncing to disk, as a benchmark should. */
  readonly durable?: boolean;
}

/** Runs SQL on a connection of its own, and returns the rows of its last statement. */
export async function queryPostgres(
  url: string,
  text: string,
  values?: unknown[],
): Promise<Record<string, unknown>[]> {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return [await client.query(text, values)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

export async function startPostgres(options: PostgresOptions = {}): Promise<PostgresServer> {
  const bin = dirname(await realpath(await findProgram('initdb', TOOLSET)));
  const folder = await makeTempDir();
  // The server refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) await chown(folder, user.uid, user.gid);
  const spawnOptions = { ...user, cwd: folder };
  await writeFile(join(folder, 'password'), PASSWORD);
  const init = '-D data -U postgres -A password --pwfile=password -E UTF8 --no-locale --no-sync';
  await promisify(execFile)(join(bin, 'initdb'), init.split(' '), spawnOptions);

  const port = await freePort();
  const urlOf = (role: string, database: string) =>
    `postgres://${role}:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const superuserUrl = urlOf('postgres', 'postgres');
  const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories='];
  if (!options.durable) settings.push(...NOT_DURABLE);
  const { stop } = await startServerProcess({
    program: join(bin, 'postgres'),
    args: ['-D', 'data', ...settings.flatMap((setting) => ['-c', setting])],
    options: spawnOptions,
    ready: () => queryPostgres(superuserUrl, `create role lakekit login password '${PASSWORD}'`),
    stopSignal: 'SIGQUIT',
    folder,
  });

  let databases = 0;
  const createDatabase = async () => {
    const name = `test_${++databases}`;
    await queryPostgres(superuserUrl, `create database ${name} owner lakekit`);
    return urlOf('lakekit', name);
  };
  return {
    url: await createDatabase(),
    superuserUrl,
    psql: join(bin, 'psql'),
    createDatabase,
    stop,
  };
}
