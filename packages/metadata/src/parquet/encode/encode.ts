import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { RowGrouper } from '../../arrow/batches/row-groups.ts';
import { pipeThrough } from '../../arrow/source/streams.ts';
import type { TableSource } from '../../arrow/source/table-source.ts';
import { checkOptions } from '../../options.ts';
import { type Metadata, metadataShape } from '../../schema/metadata.ts';
import { joinBytes } from '../format/layout.ts';
import type { ParquetWasm } from '../wasm.ts';
import { ParquetJoiner } from './join.ts';
import { COMPRESSIONS, type EncodeOptions } from './options.ts';
import { encodePiece } from './piece.ts';
import { planStorage, toStorage } from './storage.ts';

const optionsShape = z.strictObject({
  compression: z.enum(COMPRESSIONS).optional(),
  statistics: z.boolean().optional(),
  rowGroupRows: z.int().positive().optional(),
  storedMetadata: metadataShape.optional(),
});

/** Turns batches into pieces: files of one row group each. There is at least one in the end. */
function pieceMaker(wasm: ParquetWasm, metadata: Metadata, options: EncodeOptions) {
  checkOptions(optionsShape, options, 'the Parquet encoder');
  const storage = planStorage(metadata, options.storedMetadata);
  const grouper = new RowGrouper(options.rowGroupRows);
  let rows = 0;
  return {
    *add(batch: RecordBatch): Iterable<Uint8Array> {
      if (batch.numRows === 0) return;
      const stored = toStorage(batch, storage, rows);
      rows += batch.numRows;
      for (const group of grouper.add(stored)) yield encodePiece(wasm, storage, group, options);
    },
    *finish(): Iterable<Uint8Array> {
      const rest = grouper.flush();
      if (rest.length > 0 || rows === 0) yield encodePiece(wasm, storage, rest, options);
    },
  };
}

export function encodeBatches(
  wasm: ParquetWasm,
  metadata: Metadata,
  batches: readonly RecordBatch[],
  options: EncodeOptions = {},
): Uint8Array {
  const maker = pieceMaker(wasm, metadata, options);
  const pieces = [...batches.flatMap((batch) => [...maker.add(batch)]), ...maker.finish()];
  if (pieces.length === 1) return pieces[0] as Uint8Array;
  const joiner = new ParquetJoiner();
  return joinBytes([...pieces.map((piece) => joiner.add(piece)), joiner.finish()]);
}

export function encodeSource(
  wasm: ParquetWasm,
  source: TableSource,
  options: EncodeOptions = {},
): AsyncIterableIterator<Uint8Array> {
  return pipeThrough(source.batches, async function* (batches) {
    const maker = pieceMaker(wasm, source.metadata, options);
    const joiner = new ParquetJoiner();
    for await (const batch of batches) {
      for (const piece of maker.add(batch)) yield joiner.add(piece);
    }
    for (const piece of maker.finish()) yield joiner.add(piece);
    yield joiner.finish();
  });
}
