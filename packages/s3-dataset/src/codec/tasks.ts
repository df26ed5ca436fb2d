// What a worker does. It loads neither Arrow nor zod, so that it starts in a few dozen milliseconds.
import { createRequire } from 'node:module';
import type { ParquetPart, ParquetWasm } from '@lakekit/metadata/parquet';
import { type Draft, encodeDraft } from '@lakekit/metadata/parquet/draft';
import { type Unpacked, unpackPart } from '@lakekit/metadata/parquet/unpack';

export type Task = { readonly part: ParquetPart } | { readonly draft: Draft };
export type Result = Unpacked[] | Uint8Array;

let wasm: ParquetWasm | undefined;

export function loadWasm(): ParquetWasm {
  // An import would first scan the module for the names that it exports.
  wasm ??= createRequire(import.meta.url)('parquet-wasm') as typeof import('parquet-wasm');
  return wasm;
}

export function inputOf(task: Task): Uint8Array {
  return 'part' in task ? task.part.bytes : task.draft.ipc;
}

export function runTask(task: Task): Result {
  if ('part' in task) return [...unpackPart(loadWasm(), task.part)];
  return encodeDraft(loadWasm(), task.draft);
}
