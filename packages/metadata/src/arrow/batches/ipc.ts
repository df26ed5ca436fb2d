import { type RecordBatch, RecordBatchReader, Table, tableToIPC } from 'apache-arrow';

/** An IPC stream of these batches, which are at least one and share a schema. */
export function batchesToIpc(batches: readonly RecordBatch[]): Uint8Array {
  return tableToIPC(new Table([...batches]), 'stream');
}

/** The batches that have rows. They share the memory of `bytes`. */
export function batchesFromIpc(bytes: Uint8Array): RecordBatch[] {
  return [...RecordBatchReader.from(bytes)].filter((batch) => batch.numRows > 0);
}
