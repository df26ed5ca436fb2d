import type { PassOptions } from '../input/file.ts';
import type { TextFile } from '../input/lines.ts';
import { findLayout, type Layout, type LayoutOptions } from './layout.ts';
import { type Rows, readRows } from './rows.ts';

/** `table` is Arrow data or plain objects. */
export type SourceFormat = 'csv' | 'jsonl' | 'table';

/** The type of a key that holds only strings: text, unless all are ISO dates or times. */
export const JSON_STRINGS = 'json strings';

/** One input, in a form that can be read as often as needed. */
export interface Source {
  readonly file: TextFile;
  readonly format: SourceFormat;
  readonly layout?: Layout | undefined;
  /** One for each field, or null for one that is no column. JSON Lines adds them as it is read. */
  readonly headers: readonly (string | null)[];
  rows(pass: PassOptions): AsyncIterable<Rows>;
  /** The SQL type that the format itself gives a field, once all the rows have been read. */
  typeOf?(position: number): string | undefined;
  /** Headers that are names of columns as they stand, and are not simplified. */
  readonly exactNames?: ReadonlySet<string>;
  /** Whether a row may come before an older one. */
  readonly isUnordered?: boolean | undefined;
}

export async function openDelimited(file: TextFile, options: LayoutOptions): Promise<Source> {
  const layout = await findLayout(file, options);
  const rows = (pass: PassOptions) => readRows(file, layout, pass);
  return { file, format: 'csv', layout, headers: layout.names, rows };
}
