import { type Data, type RecordBatch, Table, tableToIPC } from 'apache-arrow';
import { columnsOf } from '../../arrow/batches/batch.ts';
import { concatBatches } from '../../arrow/batches/concat.ts';
import { messageOf } from '../../errors.ts';
import { ParquetError } from '../errors.ts';
import { SCHEMA_KEY } from '../footer/schema.ts';
import { joinBytes, layOutRowGroup, MAGIC, parseTail, writeTail } from '../format/layout.ts';
import { withChecksums } from '../format/pages.ts';
import type { ParquetWasm } from '../wasm.ts';
import { isMostlyDistinct } from './dictionary.ts';
import type { EncodeOptions } from './options.ts';
import type { Storage } from './storage.ts';

const CODECS = { snappy: 'SNAPPY', zstd: 'ZSTD', gzip: 'GZIP', none: 'UNCOMPRESSED' } as const;
/** Below this size, a batch costs more to hand to parquet-wasm than to copy. */
const SMALL_BATCH_ROWS = 256;

/**
 * A whole file of one row group, or of none. parquet-wasm's own streaming is not used: it turns a
 * failed source into a short but valid file, and drops a batch of another schema.
 */
export function encodePiece(
  wasm: ParquetWasm,
  storage: Storage,
  batches: readonly RecordBatch[],
  options: EncodeOptions,
): Uint8Array {
  const rows = batches.reduce((sum, batch) => sum + batch.numRows, 0);
  try {
    const merged = rows < batches.length * SMALL_BATCH_ROWS ? [concatBatches(batches)] : batches;
    const ipc = tableToIPC(new Table(storage.schema, [...merged]), 'stream');
    const settings = settingsFor(wasm, storage, merged, options).setMaxRowGroupSize(rows + 1);
    return seal(wasm.writeParquet(wasm.Table.fromIPCStream(ipc), settings.build()), storage, rows);
  } catch (cause) {
    const problem = `Could not encode ${rows} rows as Parquet: ${messageOf(cause)}.`;
    const remedy = 'Check that the Arrow data is well formed.';
    throw new ParquetError('PARQUET_ENCODE_FAILED', problem, remedy, { cause });
  }
}

function settingsFor(
  wasm: ParquetWasm,
  { metadata }: Storage,
  batches: readonly RecordBatch[],
  { compression = 'snappy', statistics = true }: EncodeOptions,
) {
  let settings = new wasm.WriterPropertiesBuilder()
    .setCompression(wasm.Compression[CODECS[compression]])
    .setStatisticsEnabled(wasm.EnabledStatistics[statistics ? 'Chunk' : 'None']);
  for (const [slot, name] of metadata.columnNames.entries()) {
    const parts = batches.map((batch) => columnsOf(batch)[slot] as Data);
    if (isMostlyDistinct(parts)) settings = settings.setColumnDictionaryEnabled(name, false);
  }
  return settings;
}

/** Checks that no row was lost, and adds the pages' checksums and the schema. */
function seal(draft: Uint8Array, storage: Storage, rows: number): Uint8Array {
  const footer = parseTail('The new file', draft);
  const [group] = footer.rowGroups;
  if ((group?.rows ?? 0) !== rows) throw new Error(`parquet-wasm wrote ${group?.rows ?? 0}`);
  const stored = group?.columns.map(({ chunk }) => withChecksums(chunk, draft)) ?? [];
  const chunks = stored.map(({ chunk }) => chunk);
  const tail = writeTail({
    ...footer,
    rowGroups: group ? [layOutRowGroup(chunks, rows, MAGIC.length)] : [],
    keyValues: [...(footer.keyValues ?? []), { key: SCHEMA_KEY, value: Buffer.from(storage.text) }],
  });
  return joinBytes([MAGIC, ...stored.flatMap(({ bytes }) => bytes), tail]);
}
