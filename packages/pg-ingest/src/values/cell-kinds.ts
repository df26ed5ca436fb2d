import { isBooleanWord } from '@lakekit/metadata/internal/runtime';
import { COMMA, DOT } from './ascii.ts';
import { scanDatetime } from './datetimes.ts';
import { scanNumber } from './numbers.ts';

/** `$ -` is how a spreadsheet's accounting format shows that there is no amount. */
const MISSING =
  /^(?:|\p{Sc}\s*-|-\s*\p{Sc}|n\/?a|n\.a\.|#n\/a|null|\(null\)|nan|none|nil|missing|\\n|[-–—]+|\.+|\*+)$/iu;
const SPREADSHEET_ERROR = /^#(?:DIV\/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)$/;
/** The commonest values, which need no bytes to be told. */
const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;

/** What stands for "no value" among numbers, dates or booleans. Among text it is text. */
export function isMissingMarker(text: string): boolean {
  return MISSING.test(text) || SPREADSHEET_ERROR.test(text);
}

export type CellKind = 'missing' | 'number' | 'datetime' | 'boolean' | 'word';

/** The rough kind of one cell, by which a header or a footnote is told from data. */
export function kindOfCell(cell: string): CellKind {
  const text = cell.trim();
  if (PLAIN_NUMBER.test(text)) return 'number';
  if (isMissingMarker(text)) return 'missing';
  if (text.length > 'false'.length && !/\d/.test(text)) return 'word';
  const bytes = Buffer.from(text);
  const { length } = bytes;
  if (isBooleanWord(bytes, 0, length)) return 'boolean';
  if (scanNumber(bytes, 0, length, DOT) || scanNumber(bytes, 0, length, COMMA)) return 'number';
  return scanDatetime(bytes, 0, length) ? 'datetime' : 'word';
}

/** Of UTF-8 text, as PostgreSQL counts them for `varchar`. */
export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (((bytes[at] as number) & 0xc0) !== 0x80) count++;
  return count;
}
