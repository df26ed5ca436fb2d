import { existsSync } from 'node:fs';
import { mkdir, realpath, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DUMMY_CREDENTIALS } from '../environment.ts';
import { findProgram, programOnPath, UnavailableError } from '../programs.ts';
import { freePort, makeTempDir, type Server, startServerProcess } from '../servers/process.ts';

const TRINO = { name: 'trino', packages: ['trino-server=434'] };
const MAX_WAITS = 120;

export interface TrinoOptions {
  /** The endpoint of `startStrictGlue`. Trino fails on plain moto. */
  readonly glue: string;
  /** The endpoint of MinIO or moto. */
  readonly s3: string;
}

export interface Trino extends Server {
  /** The rows, with values as Trino's JSON has them. Name tables as `database.table`. */
  query(sql: string): Promise<unknown[][]>;
}

interface QueryPage {
  readonly nextUri?: string;
  readonly data?: unknown[][];
  readonly error?: { readonly message: string; readonly errorName: string };
}

/** One Trino node on loopback that reads the Glue catalog, as a stand-in for Athena. */
export async function startTrino(options: TrinoOptions): Promise<Trino> {
  const prefix = dirname(dirname(await realpath(await findProgram('trino-server', TRINO))));
  const home = join(prefix, 'opt', 'trino-server');
  const java = [join(prefix, 'bin', 'java'), programOnPath('java')].find(
    (path) => path && existsSync(path),
  );
  if (!java || !existsSync(home))
    throw new UnavailableError(`${prefix} is not conda-forge's Trino.`);
  const folder = await makeTempDir();
  const port = await freePort();
  await configure(folder, home, port, options);
  const query = (sql: string) => runQuery(`http://127.0.0.1:${port}`, sql);
  const server = await startServerProcess({
    program: java,
    args: [
      ...['-Xmx1500m', '-XX:+UseG1GC', '-XX:TieredStopAtLevel=1', '-Duser.timezone=UTC'],
      ...['-Dfile.encoding=UTF-8', '-Djdk.attach.allowAttachSelf=true'],
      ...['-Dcom.amazonaws.sdk.disableEc2Metadata=true', '-Dconfig=etc/config.properties'],
      ...['-cp', join(home, 'lib', '*'), 'io.trino.server.TrinoServer'],
    ],
    options: { cwd: folder, env: { HOME: folder, AWS_EC2_METADATA_DISABLED: 'true' } },
    ready: () => query('SELECT 1'),
    folder,
  });
  return { query, stop: server.stop };
}

async function configure(
  folder: string,
  home: string,
  port: number,
  { glue, s3 }: TrinoOptions,
): Promise<void> {
  await mkdir(join(folder, 'etc', 'catalog'), { recursive: true });
  // Each plugin that is there gets loaded, which takes minutes for all of them.
  await mkdir(join(folder, 'plugin'));
  await symlink(join(home, 'plugin', 'hive'), join(folder, 'plugin', 'hive'));
  await writeProperties(join(folder, 'etc', 'config.properties'), {
    coordinator: true,
    'node.environment': 'test',
    'node.bind-ip': '127.0.0.1',
    'node.internal-address': '127.0.0.1',
    'http-server.http.port': port,
    'http-server.log.enabled': false,
    'discovery.uri': `http://127.0.0.1:${port}`,
    'web-ui.enabled': false,
  });
  await writeProperties(join(folder, 'etc', 'catalog', 'hive.properties'), {
    'connector.name': 'hive',
    'hive.metastore': 'glue',
    'hive.metastore.glue.endpoint-url': glue,
    'hive.metastore.glue.region': 'us-east-1',
    'hive.metastore.glue.aws-access-key': DUMMY_CREDENTIALS.accessKeyId,
    'hive.metastore.glue.aws-secret-key': DUMMY_CREDENTIALS.secretAccessKey,
    'hive.metastore.glue.partitions-segments': 1,
    'hive.table-statistics-enabled': false,
    'hive.s3.endpoint': s3,
    'hive.s3.aws-access-key': DUMMY_CREDENTIALS.accessKeyId,
    'hive.s3.aws-secret-key': DUMMY_CREDENTIALS.secretAccessKey,
    'hive.s3.path-style-access': true,
    'hive.s3.ssl.enabled': false,
    // Athena does both.
    'hive.partition-projection-enabled': true,
    'hive.recursive-directories': true,
  });
}

function writeProperties(file: string, properties: Record<string, unknown>): Promise<void> {
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
  return writeFile(file, lines.join(''));
}

async function runQuery(endpoint: string, sql: string, waits = 0): Promise<unknown[][]> {
  const headers = { 'X-Trino-User': 'test', 'X-Trino-Catalog': 'hive' };
  const pages: unknown[][][] = [];
  let response = await fetch(`${endpoint}/v1/statement`, { method: 'POST', headers, body: sql });
  for (;;) {
    if (!response.ok)
      throw new Error(`Trino answered ${response.status}: ${await response.text()}`);
    const { nextUri, data = [], error } = (await response.json()) as QueryPage;
    // The server answers for some seconds before it has a node to read a catalog's files on.
    if (error?.errorName === 'NO_NODES_AVAILABLE' && waits < MAX_WAITS) {
      await sleep(500);
      return runQuery(endpoint, sql, waits + 1);
    }
    if (error) throw new Error(`Trino refused "${sql}": ${error.message}`);
    pages.push(data);
    if (!nextUri) return pages.flat();
    response = await fetch(nextUri, { headers });
  }
}
