import type { Data, RecordBatch } from 'apache-arrow';
import { columnsOf } from '../../arrow/batches/batch.ts';
import { concatBatches } from '../../arrow/batches/concat.ts';
import { batchesToIpc } from '../../arrow/batches/ipc.ts';
import { SCHEMA_KEY } from '../footer/schema.ts';
import { isMostlyDistinct } from './dictionary.ts';
import type { Draft } from './draft.ts';
import { encodeFailure } from './failure.ts';
import type { EncodeOptions } from './options.ts';
import type { Storage } from './storage.ts';

/** Below this size, a batch costs more to hand to parquet-wasm than to copy. */
const SMALL_BATCH_ROWS = 256;

/** The part of encoding one row group that needs Arrow. */
export function draftPiece(
  { metadata, schema, text, int96, parquetTypes }: Storage,
  batches: readonly RecordBatch[],
  { compression = 'snappy', statistics = true, fieldIds }: EncodeOptions,
): Draft {
  const rows = batches.reduce((sum, batch) => sum + batch.numRows, 0);
  try {
    const merged = rows < batches.length * SMALL_BATCH_ROWS ? [concatBatches(batches)] : batches;
    const ipc = batchesToIpc(merged, schema);
    const plainColumns = metadata.columnNames.filter((_, slot) =>
      isMostlyDistinct(merged.map((batch) => columnsOf(batch)[slot] as Data)),
    );
    const note = { key: SCHEMA_KEY, text };
    return {
      ipc,
      rows,
      compression,
      statistics,
      plainColumns,
      note,
      fieldIds,
      int96,
      parquetTypes,
    };
  } catch (cause) {
    throw encodeFailure(rows, cause);
  }
}
