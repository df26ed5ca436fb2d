import { Metadata, printType } from '@lakekit/metadata';
import type { Data } from 'apache-arrow';
import type { Source } from '../model/warehouse.ts';
import type { Fetched } from './content.ts';

/** Rows on their way to a landing table. They may come from several files. */
export interface Rows {
  /** The source's columns, in its types. */
  readonly columns: readonly Data[];
  /** For each row, the index of its file, and its line or its number there. */
  readonly files: readonly number[];
  readonly places: readonly number[];
}

/** Reads the files of one source in turn. */
export interface Reader {
  /** What `places` counts. */
  readonly unit: 'line' | 'row';
  /** May keep rows back, to give them with those of later files. */
  read(fetched: Fetched, index: number): AsyncIterable<Rows>;
  /** The rows that were kept back. */
  end(): Rows | undefined;
  /** The source's columns that some record had, in lower case. */
  seen(): Iterable<string>;
}

/** How much text is read before its rows are sent on. */
const BATCH_BYTES = 1024 * 1024;

/** The source's columns as they land, under the names that the files have. */
export function landedSchema({ columns, metadata }: Source): Metadata {
  const dicts = columns.map(({ type, nullable }, slot) => ({
    name: metadata.columnNames[slot] ?? '',
    type: printType(type),
    nullable,
  }));
  return Metadata.fromDict({ columns: dicts });
}

/** Notes where each row came from, until the rows are sent on. */
export class Origins {
  #files: number[] = [];
  #places: number[] = [];
  #bytes = 0;

  add(file: number, place: number): void {
    this.#files.push(file);
    this.#places.push(place);
  }

  get isEmpty(): boolean {
    return this.#files.length === 0;
  }

  /** Counts text that was read, and says whether there is now a batch of it. */
  fill(bytes: number): boolean {
    this.#bytes += bytes;
    return this.#bytes >= BATCH_BYTES && !this.isEmpty;
  }

  take(columns: readonly Data[]): Rows {
    const rows = { columns, files: this.#files, places: this.#places };
    this.#files = [];
    this.#places = [];
    this.#bytes = 0;
    return rows;
  }
}
