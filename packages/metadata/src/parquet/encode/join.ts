import { isDeepStrictEqual } from 'node:util';
import { MetadataError } from '../../errors.ts';
import { invalidFile } from '../errors.ts';
import {
  chunkRange,
  joinBytes,
  layOutRowGroup,
  MAGIC,
  parseTail,
  writeTail,
} from '../format/layout.ts';
import type { FileMetaData, RawRowGroup } from '../format/structs.ts';

/**
 * Makes one file of several that `encode` made with the same schema, without decoding them. Write
 * out what each call returns, in order. It needs neither Arrow nor parquet-wasm.
 */
export class ParquetJoiner {
  #first: FileMetaData | undefined;
  readonly #rowGroups: RawRowGroup[] = [];
  #rows = 0;
  #bytes = 0;

  /** Added so far. */
  get rows(): number {
    return this.#rows;
  }

  /** Returned so far. */
  get bytes(): number {
    return this.#bytes;
  }

  /** @param name What errors call this piece. */
  add(piece: Uint8Array, name = 'A piece'): Uint8Array {
    const footer = parseTail(name, piece);
    this.#first ??= footer;
    if (!isDeepStrictEqual(footer.schema, this.#first.schema)) {
      const problem = `${name} has other columns than the pieces before it.`;
      throw new MetadataError('SCHEMA_MISMATCH', problem, 'Encode all with one schema.');
    }
    const out = this.#bytes === 0 ? [MAGIC] : [];
    this.#bytes ||= MAGIC.length;
    for (const { columns, rows } of footer.rowGroups) {
      const chunks = columns.map(({ chunk }) => chunk);
      this.#rowGroups.push(layOutRowGroup(chunks, rows, this.#bytes));
      this.#rows += rows;
      for (const { start, end } of chunks.map(chunkRange)) {
        if (end > piece.length) throw invalidFile(name, 'it is shorter than its footer says');
        out.push(piece.subarray(start, end));
        this.#bytes += end - start;
      }
    }
    return joinBytes(out);
  }

  /** The footer, with the first piece's schema. An empty table needs a piece too. */
  finish(): Uint8Array {
    if (!this.#first) {
      const remedy = 'For an empty table, add a piece that has no rows.';
      throw new MetadataError('INPUT_INVALID', 'There are no Parquet files to join.', remedy);
    }
    const tail = writeTail({ ...this.#first, rows: this.#rows, rowGroups: this.#rowGroups });
    this.#bytes += tail.length;
    return tail;
  }
}
