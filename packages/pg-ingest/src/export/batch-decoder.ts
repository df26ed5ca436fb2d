import type { Metadata } from '@lakekit/metadata';
import { batchFromColumns, createBuilder, type TableSource } from '@lakekit/metadata/arrow';
import { type ColumnBuilder, isValueError } from '@lakekit/metadata/internal/columns';
import { IngestError, show } from '../errors.ts';
import { BACKSLASH, TAB, UNESCAPED } from '../values/ascii.ts';
import { decoderFor, type ValueDecoder } from './value-decoders.ts';

const BATCH_ROWS = 65_536;
const BATCH_BYTES = 8 * 1024 * 1024;
const UPPER_N = 0x4e;

export type Batch = TableSource['batches'] extends AsyncIterable<infer Item> ? Item : never;

/** Collects the rows of a query as Arrow batches. */
export class BatchDecoder {
  readonly #metadata: Metadata;
  readonly #decoders: readonly ValueDecoder[];
  #builders: ColumnBuilder[] = [];
  #rowsBefore = 0;
  #rows = 0;
  #bytes = 0;
  #column = 0;

  constructor(metadata: Metadata) {
    this.#metadata = metadata;
    this.#decoders = metadata.columns.map(({ dataType }) => decoderFor(dataType));
    this.#startBatch();
  }

  get isFull(): boolean {
    return this.#rows >= BATCH_ROWS || this.#bytes >= BATCH_BYTES;
  }

  /** Adds a row in COPY's text format, with its line end. It overwrites the line. */
  addLine(line: Buffer): void {
    const last = line.length - 1;
    try {
      for (let start = 0, column = 0; start <= last; column++) {
        let end = start;
        let hasEscape = false;
        for (; end < last && line[end] !== TAB; end++) hasEscape ||= line[end] === BACKSLASH;
        this.#column = column;
        if (!hasEscape) this.#addBytes(line, start, end);
        else if (line[start] === BACKSLASH && line[start + 1] === UPPER_N) this.#addText(null);
        else this.#addBytes(line, start, unescapeInPlace(line, start, end));
        start = end + 1;
      }
    } catch (error) {
      throw this.#explain(error);
    }
    this.#rows++;
  }

  /** Adds a row of a cursor. */
  addValues(values: readonly (string | null)[]): void {
    try {
      for (this.#column = 0; this.#column < values.length; this.#column++) {
        this.#addText(values[this.#column] ?? null);
      }
    } catch (error) {
      throw this.#explain(error);
    }
    this.#rows++;
  }

  /** The rows since the last batch, or nothing if there are none. */
  takeBatch(): Batch | undefined {
    if (this.#rows === 0) return undefined;
    const columns = this.#builders.map((builder) => builder.finish());
    const batch = batchFromColumns(this.#metadata, columns, this.#rowsBefore);
    this.#startBatch();
    return batch;
  }

  #startBatch(): void {
    this.#builders = this.#metadata.columns.map(({ dataType }) =>
      createBuilder(dataType, this.#rows),
    );
    this.#rowsBefore += this.#rows;
    this.#rows = 0;
    this.#bytes = 0;
  }

  #addText(text: string | null): void {
    if (text === null) {
      this.#builders[this.#column]?.appendNull();
      // A null takes room in most Arrow types too.
      this.#bytes += 8;
      return;
    }
    const bytes = Buffer.from(text);
    this.#addBytes(bytes, 0, bytes.length);
  }

  #addBytes(bytes: Buffer, start: number, end: number): void {
    const decode = this.#decoders[this.#column] as ValueDecoder;
    decode(this.#builders[this.#column] as ColumnBuilder, bytes, start, end);
    this.#bytes += end - start + 4;
  }

  #explain(error: unknown): unknown {
    if (!isValueError(error)) return error;
    const row = this.#rowsBefore + this.#rows + 1;
    const column = this.#metadata.columnNames[this.#column] ?? '';
    const name = `"${column.replaceAll('"', '""')}"`;
    return new IngestError(
      'ROW_INVALID',
      `Row ${row}, column ${show(column)}, has a value that Arrow cannot hold: ${error.problem}`,
      `Select the column as text, with ${name}::text, or turn such values into null with nullif().`,
      { details: { row, column } },
    );
  }
}

/** Rewrites a value where it stands, and returns its new end. */
function unescapeInPlace(line: Buffer, start: number, end: number): number {
  let to = start;
  for (let at = start; at < end; at++) {
    const byte = line[at] as number;
    line[to++] = byte === BACKSLASH ? (UNESCAPED[line[++at] as number] as number) : byte;
  }
  return to;
}
