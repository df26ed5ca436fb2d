import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Metadata } from '@lakekit/metadata';
import { tableFromSource } from '@lakekit/metadata/arrow';
import { decodeJson, inferJson } from '@lakekit/metadata/json';
import { type Table, tableFromJSON } from 'apache-arrow';
import type { Timed } from '../../harness/contender.ts';
import { generate, type Input } from './shapes.ts';

interface File {
  readonly path: string;
  readonly shape: Input['shape'];
}

function summary(table: Table) {
  const nulls = table.schema.fields.map(({ name }) => [name, table.getChild(name)?.nullCount]);
  return { rows: table.numRows, nulls: Object.fromEntries(nulls) };
}

function chunksOf(path: string) {
  return createReadStream(path, { highWaterMark: 1024 * 1024 });
}

function decode(path: string, metadata: Metadata): Promise<Table> {
  return tableFromSource({ metadata, batches: decodeJson(chunksOf(path), metadata) });
}

export async function oursWithSchema({ path, shape }: File, timed: Timed) {
  const { metadata } = generate({ shape, rows: 0 });
  return summary(await timed(() => decode(path, metadata)));
}

export async function oursInferred({ path }: File, timed: Timed) {
  return summary(await timed(async () => decode(path, await inferJson(chunksOf(path)))));
}

export async function peerParse({ path }: File, timed: Timed) {
  const table = await timed(async () => {
    const rows = [];
    for await (const line of createInterface(chunksOf(path))) rows.push(JSON.parse(line));
    return tableFromJSON(rows);
  });
  return summary(table);
}
