import { type RecordBatch, Table, tableToIPC } from 'apache-arrow';
import { messageOf } from '../../errors.ts';
import { ParquetError } from '../errors.ts';
import { SCHEMA_KEY } from '../footer/schema.ts';
import { parseTail } from '../format/layout.ts';
import type { ParquetWasm } from '../wasm.ts';
import type { EncodeOptions } from './options.ts';
import type { Storage } from './storage.ts';

const CODECS = { snappy: 'SNAPPY', zstd: 'ZSTD', gzip: 'GZIP', none: 'UNCOMPRESSED' } as const;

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
    const ipc = tableToIPC(new Table(storage.schema, [...batches]), 'stream');
    const settings = new wasm.WriterPropertiesBuilder()
      .setCompression(wasm.Compression[CODECS[options.compression ?? 'snappy']])
      .setStatisticsEnabled(wasm.EnabledStatistics[options.statistics === false ? 'None' : 'Chunk'])
      .setMaxRowGroupSize(Math.max(rows, 1))
      .setKeyValueMetadata(new Map([[SCHEMA_KEY, storage.text]]));
    const piece = wasm.writeParquet(wasm.Table.fromIPCStream(ipc), settings.build());
    const written = parseTail('The new file', piece).rows;
    if (written !== rows) throw new Error(`it wrote ${written} of them`);
    return piece;
  } catch (cause) {
    const problem = `Could not encode ${rows} rows as Parquet: ${messageOf(cause)}.`;
    const remedy = 'Check that the Arrow data is well formed.';
    throw new ParquetError('PARQUET_ENCODE_FAILED', problem, remedy, { cause });
  }
}
