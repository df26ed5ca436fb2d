import { pipeThrough } from '../../arrow/source/streams.ts';
import type { TableSource } from '../../arrow/source/table-source.ts';
import type { batchToCopyText, CopyTextOptions } from './encode.ts';

/** A table given as one batch still goes out in pieces of about this many values. */
const VALUES_PER_CHUNK = 100_000;

/** The encoder of single batches. It loads apache-arrow, which importing `/sql` does not. */
export async function loadCopyEncoder(): Promise<typeof batchToCopyText> {
  return (await import('./encode.ts')).batchToCopyText;
}

/** A whole source as COPY text, for `copyIn`. Every chunk ends at the end of a line. */
export function sourceToCopyText(
  { metadata, batches }: TableSource,
  options: CopyTextOptions = {},
): AsyncIterable<Uint8Array> {
  const step = Math.ceil(VALUES_PER_CHUNK / Math.max(metadata.columns.length, 1));
  return pipeThrough(batches, async function* (all) {
    const encode = await loadCopyEncoder();
    let rowsBefore = options.rowsBefore ?? 0;
    for await (const batch of all) {
      for (let start = 0; start < batch.numRows; start += step) {
        const piece = batch.slice(start, Math.min(start + step, batch.numRows));
        yield encode(metadata, piece, { ...options, rowsBefore });
        rowsBefore += piece.numRows;
      }
    }
  });
}
