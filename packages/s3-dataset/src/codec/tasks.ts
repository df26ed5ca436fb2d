import { isLakekitError, Metadata } from '@lakekit/metadata';
import { batchesFromIpc, batchesToIpc } from '@lakekit/metadata/arrow';
import {
  type Compression,
  loadParquetCodec,
  type ParquetCodec,
  type ParquetPart,
} from '@lakekit/metadata/parquet';
import type { RecordBatch } from 'apache-arrow';

/** How the files of one write are encoded. */
export interface FileFormat {
  /** The dataset's schema, which goes into each footer. */
  readonly stored: Metadata;
  /** The columns that go into the files: all but the partitions. */
  readonly columns: Metadata;
  readonly compression: Compression;
}

export type Task =
  | { readonly part: ParquetPart }
  | { readonly schema: string; readonly compression: Compression; readonly ipc: Uint8Array };

/** A thrown error would lose its code on the way between threads. */
export type TaskResult =
  Uint8Array | { readonly code: string; readonly problem: string; readonly remedy: string };

let parquet: Promise<ParquetCodec> | undefined;
let lastFormat: { readonly schema: string; readonly format: FileFormat } | undefined;

export function loadParquet(): Promise<ParquetCodec> {
  parquet ??= loadParquetCodec(() => import('parquet-wasm'));
  return parquet;
}

export function fileFormatOf(stored: Metadata, compression: Compression): FileFormat {
  const names = stored.columnNames.filter((name) => !stored.partitions.includes(name));
  return { stored, columns: stored.select(names), compression };
}

export async function encodeRowGroup(
  { stored, columns, compression }: FileFormat,
  batches: readonly RecordBatch[],
): Promise<Uint8Array> {
  return (await loadParquet()).encode(columns, batches, { compression, storedMetadata: stored });
}

/** What a worker does: the same as the main thread, with IPC bytes in place of batches. */
export async function runTask(task: Task): Promise<TaskResult> {
  try {
    if ('part' in task) return batchesToIpc((await loadParquet()).decode(task.part));
    const { schema, compression, ipc } = task;
    if (lastFormat?.schema !== schema) {
      const stored = Metadata.fromJson(schema, { onWarning: () => {} });
      lastFormat = { schema, format: fileFormatOf(stored, compression) };
    }
    const format = { ...lastFormat.format, compression };
    return await encodeRowGroup(format, batchesFromIpc(ipc));
  } catch (error) {
    if (!isLakekitError(error)) throw error;
    return { code: error.code, problem: error.problem, remedy: error.remedy };
  }
}
