import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GlueConverter, GlueTable } from '@lakekit/glue-converter';
import type { TableDict } from '@lakekit/metadata';
import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import type { Timed } from '../../harness/contender.ts';

const TARGET = { database: 'bench', table: 'events' };

async function readJson(file: string) {
  return JSON.parse(await readFile(file, 'utf8'));
}

/** The SDK is loaded before the clock starts, as boto3's client is made before it. */
async function connect(): Promise<GlueTable> {
  const glue = new GlueTable({ ignoreWarnings: true });
  await glue.generateToMeta({ ...TARGET, signal: AbortSignal.abort() }).catch(() => {});
  return glue;
}

export async function register({ file }: { file: string }, timed: Timed) {
  const [glue, partitions] = [await connect(), await readJson(file)];
  await timed(() => glue.syncPartitions({ ...TARGET, partitions }));
}

export async function discover(_: unknown, timed: Timed) {
  const glue = await connect();
  await import('@aws-sdk/client-s3');
  await timed(() => glue.syncPartitions(TARGET));
}

export async function deploy({ schema }: { schema: string }, timed: Timed) {
  const glue = await connect();
  await timed(() => glue.generateFromMeta(schema));
}

export async function deployFolder({ folder }: { folder: string }, timed: Timed) {
  const [glue, names] = [await connect(), await readdir(folder)];
  await import('@aws-sdk/client-s3');
  await timed(() =>
    mapConcurrently(names, 16, (name) => glue.generateFromMeta(join(folder, name))),
  );
}

export async function pull(_: unknown, timed: Timed) {
  const glue = await connect();
  return (await timed(() => glue.generateToMeta(TARGET))).columns.length;
}

export async function convert({ schema }: { schema: string }, timed: Timed) {
  const dict: TableDict = await readJson(schema);
  return timed(() => new GlueConverter().generateFromMeta(dict));
}
