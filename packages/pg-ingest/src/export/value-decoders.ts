import type { DataType } from '@lakekit/metadata';
import {
  type ColumnBuilder,
  type ListBuilder,
  ValueError,
} from '@lakekit/metadata/internal/columns';
import { BACKSLASH, COMMA, DOUBLE_QUOTE } from '../values/ascii.ts';

const DASH = 0x2d;
const LOWER_T = 0x74;
const NINE = 0x39;
const OPEN_BRACE = 0x7b;
const NULL_WORD = Buffer.from('NULL').readInt32LE();
const DISTANT_YEAR = /^(\d+)(-.*?)( BC)?$/;

/** Appends a value that is not null, from the UTF-8 that PostgreSQL prints. It may overwrite that. */
export type ValueDecoder = (
  builder: ColumnBuilder,
  bytes: Buffer,
  start: number,
  end: number,
) => void;

export function decoderFor(type: DataType): ValueDecoder {
  switch (type.kind) {
    case 'bool':
      return (builder, bytes, start) => builder.append(bytes[start] === LOWER_T);
    case 'binary':
      return (builder, bytes, start, end) =>
        builder.append(Buffer.from(bytes.toString('latin1', start + 2, end), 'hex'));
    case 'date':
    case 'timestamp':
      return decodeDate;
    case 'list':
      return listDecoder(decoderFor(type.item));
    default:
      return (builder, bytes, start, end) => builder.appendUtf8(bytes, start, end);
  }
}

/** Years before 1 or after 9999 are rewritten as ISO 8601 has them. */
function decodeDate(builder: ColumnBuilder, bytes: Buffer, start: number, end: number): void {
  if (bytes[start + 4] === DASH && (bytes[end - 1] as number) <= NINE) {
    builder.appendUtf8(bytes, start, end);
    return;
  }
  const text = bytes.toString('latin1', start, end);
  const [, digits, rest, isBc] = DISTANT_YEAR.exec(text) ?? [];
  if (digits === undefined) throw new ValueError(text, 'is no point in time');
  const year = isBc ? 1 - Number(digits) : Number(digits);
  builder.appendText(`${year < 0 ? '-' : '+'}${String(Math.abs(year)).padStart(6, '0')}${rest}`);
}

function listDecoder(decodeItem: ValueDecoder): ValueDecoder {
  return (builder, bytes, start, end) => {
    const list = builder as ListBuilder;
    refuseUnlessList(bytes, start, end);
    const last = end - 1;
    for (let at = start + 1; at < last; ) {
      const stop = endOfItem(bytes, at, last);
      if (bytes[at] === DOUBLE_QUOTE) decodeItem(list.item, bytes, at, unquote(bytes, at, stop));
      else if (stop - at === 4 && bytes.readInt32LE(at) === NULL_WORD) list.item.appendNull();
      else decodeItem(list.item, bytes, at, stop);
      at = stop + 1;
    }
    list.endValue();
  };
}

function refuseUnlessList(bytes: Buffer, start: number, end: number): void {
  if (bytes[start] === OPEN_BRACE && bytes[start + 1] !== OPEN_BRACE) return;
  const reason =
    bytes[start] === OPEN_BRACE ? 'has several dimensions' : 'is an array that does not start at 1';
  throw new ValueError(bytes.toString('utf8', start, end), reason);
}

/** The server quotes each item that holds a comma, a quote or a backslash. */
function endOfItem(bytes: Buffer, start: number, last: number): number {
  const isQuoted = bytes[start] === DOUBLE_QUOTE;
  const closer = isQuoted ? DOUBLE_QUOTE : COMMA;
  let at = start + 1;
  while (at < last && bytes[at] !== closer) at += bytes[at] === BACKSLASH ? 2 : 1;
  return isQuoted ? at + 1 : at;
}

/** Moves an item's text to where its opening quote was, and returns its new end. */
function unquote(bytes: Buffer, start: number, end: number): number {
  let to = start;
  for (let at = start + 1; at < end - 1; at++) {
    if (bytes[at] === BACKSLASH) at++;
    bytes[to++] = bytes[at] as number;
  }
  return to;
}
