import { readFile } from 'node:fs/promises';
import { GlueConverter, GlueTable } from '@lakekit/glue-converter';
import { Metadata, type TableDict } from '@lakekit/metadata';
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
  await timed(() => glue.syncPartitions(TARGET));
}

export async function addColumn({ schema }: { schema: string }, timed: Timed) {
  const glue = await connect();
  const metadata = (await Metadata.fromFile(schema)).addColumn({ name: 'added', type: 'string' });
  await timed(() => glue.generateFromMeta(metadata));
}

export async function convert({ schema, times }: { schema: string; times: number }, timed: Timed) {
  const dict: TableDict = await readJson(schema);
  const converter = new GlueConverter();
  const inputs = await timed(() =>
    Array.from({ length: times }, () => converter.generateFromMeta(dict)),
  );
  return inputs.length;
}
