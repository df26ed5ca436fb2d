import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Metadata } from '@lakekit/metadata';
import { tableFromSource } from '@lakekit/metadata/arrow';
import { decodeJson, inferJson } from '@lakekit/metadata/json';
import { type Table, tableFromJSON } from 'apache-arrow';
import type { Timed } from '../../harness/contender.ts';
import { generate } from './shapes.ts';

function summary(table: Table) {
  let quantity = 0;
  for (const value of table.getChild('quantity') ?? []) quantity += Number(value);
  return { rows: table.numRows, quantity };
}

function chunksOf(path: string) {
  return createReadStream(path, { highWaterMark: 1024 * 1024 });
}

function decode(path: string, metadata: Metadata): Promise<Table> {
  return tableFromSource({ metadata, batches: decodeJson(chunksOf(path), metadata) });
}

export async function oursWithSchema(path: string, timed: Timed) {
  const { metadata } = generate({ shape: 'usual', rows: 0 });
  return summary(await timed(() => decode(path, metadata)));
}

export async function oursInferred(path: string, timed: Timed) {
  return summary(await timed(async () => decode(path, await inferJson(chunksOf(path)))));
}

export async function peerParse(path: string, timed: Timed) {
  const table = await timed(async () => {
    const rows = [];
    for await (const line of createInterface(chunksOf(path))) rows.push(JSON.parse(line));
    return tableFromJSON(rows);
  });
  return summary(table);
}
