import type { RecordBatch } from 'apache-arrow';
import type { TableSource } from '../arrow/source/table-source.ts';
import type { Metadata } from '../schema/metadata.ts';
import type { ParquetPart } from './decode/part.ts';
import type { ScanOptions } from './decode/scan.ts';
import type { Unpacked } from './decode/unpack.ts';
import type { Draft } from './encode/draft.ts';
import type { EncodeOptions } from './encode/options.ts';
import type { ParquetInput } from './file.ts';
import type { ParquetWasm } from './wasm.ts';

/** The half of the bridge that needs Arrow and parquet-wasm. */
export interface ParquetCodec {
  /** A whole file, in a buffer of its own. With no batches it is an empty table. */
  encode(metadata: Metadata, batches: readonly RecordBatch[], options?: EncodeOptions): Uint8Array;
  /** The first half of `encode`: its row groups, for `encodeDraft` in this thread or another. */
  draft(
    metadata: Metadata,
    batches: readonly RecordBatch[],
    options?: EncodeOptions,
  ): Iterable<Draft>;
  /** The bytes of one file, a row group at a time. If the source fails, no footer comes. */
  encodeStream(source: TableSource, options?: EncodeOptions): AsyncIterableIterator<Uint8Array>;
  /** Reads a file one row group at a time, fetching the next meanwhile. */
  scan(input: ParquetInput, options?: ScanOptions): Promise<TableSource>;
  /** The rows of what `fetchPart` gave, in this thread or another. */
  decode(part: ParquetPart): RecordBatch[];
  /** The second half of `decode`, after `unpackPart` in this thread or another. */
  batchesOf(part: ParquetPart, unpacked: Iterable<Unpacked>): RecordBatch[];
}

/** Call it on first use, as `loadParquetCodec(() => import('parquet-wasm'))`. */
export async function loadParquetCodec(load: () => Promise<ParquetWasm>): Promise<ParquetCodec> {
  const [wasm, encoder, { scanFile }, { decodePart, partBatches }] = await Promise.all([
    load(),
    import('./encode/encode.ts'),
    import('./decode/scan.ts'),
    import('./decode/decode.ts'),
  ]);
  return {
    encode: (metadata, batches, options) => encoder.encodeBatches(wasm, metadata, batches, options),
    draft: encoder.draftBatches,
    encodeStream: (source, options) => encoder.encodeSource(wasm, source, options),
    scan: (input, options) => scanFile(wasm, input, options),
    decode: (part) => [...decodePart(wasm, part)],
    batchesOf: (part, unpacked) => [...partBatches(part, unpacked)],
  };
}
