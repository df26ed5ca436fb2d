import { type DataType as ArrowType, Data, Type } from 'apache-arrow';
import { MetadataError } from '../errors.ts';

export type Offsets = Int32Array | BigInt64Array;
export type Values = Data['values'];

const TWO_TO_32 = 2 ** 32;
const MAX_OFFSET = 2 ** 31 - 1;

export interface DataParts {
  readonly length: number;
  /** One bit a value, set where it is not null. Absent when none is null. */
  readonly validity?: Uint8Array | undefined;
  readonly values?: Values;
  readonly offsets?: Int32Array | undefined;
  readonly children?: Data[];
}

/** An Arrow column around these buffers. Offsets are widened if the type is a large one. */
export function createData(type: ArrowType, parts: DataParts): Data {
  const { length, validity, values, children } = parts;
  const isLarge = parts.offsets && type.OffsetArrayType === BigInt64Array;
  const offsets = isLarge ? widened(parts.offsets) : parts.offsets;
  const nullCount = type.typeId === Type.Null ? length : validity ? -1 : 0;
  const buffers = [offsets, values, validity ?? new Uint8Array(0)];
  return new Data(type, 0, length, nullCount, buffers as never, children);
}

/** The offsets of a string, binary, list or map column, as plain numbers: one more than the rows. */
export function offsetsOf(data: Data, start = 0, end = data.length): Int32Array {
  const offsets: Offsets | undefined = data.valueOffsets;
  if (end > start) checkFilled(offsets?.length ?? 0, end + 1);
  if (!offsets?.length) return new Int32Array(1);
  const used = offsets.subarray(start, end + 1);
  if (used instanceof Int32Array) return used;
  checkOffset(Number(used.at(-1)));
  const words = wordsOf(used);
  const narrow = new Int32Array(used.length);
  for (let at = 0; at < narrow.length; at++) narrow[at] = words[at * 2] as number;
  return narrow;
}

/** The offsets of a large type. `BigInt64Array.from` would make a bigint of each. */
export function widened(offsets: Int32Array): BigInt64Array {
  const wide = new BigInt64Array(offsets.length);
  const words = wordsOf(wide);
  for (let at = 0; at < offsets.length; at++) words[at * 2] = offsets[at] as number;
  return wide;
}

/** Refuses a buffer that ends before its column's rows do. */
export function checkFilled(length: number, needed: number): void {
  if (length >= needed) return;
  const remedy = 'Check that the Arrow data is well formed.';
  throw new MetadataError('INPUT_INVALID', 'A column has fewer values than rows.', remedy);
}

export function checkOffset(offset: number): void {
  if (offset <= MAX_OFFSET) return;
  const problem = 'One column of one batch holds more than 2 GB.';
  throw new MetadataError('INPUT_INVALID', problem, 'Pass the rows in smaller batches.');
}

export function getBit(bitmap: Uint8Array, index: number): boolean {
  return ((bitmap[index >> 3] as number) & (1 << (index & 7))) !== 0;
}

export function setBit(bitmap: Uint8Array, index: number): void {
  (bitmap[index >> 3] as number) |= 1 << (index & 7);
}

export function newBitmap(bits: number): Uint8Array {
  return new Uint8Array(((bits + 63) >> 6) << 3);
}

/** Tells whether a row is not null. Absent when none is. */
export function validityOf(data: Data): ((row: number) => boolean) | undefined {
  if (data.typeId === Type.Null) return () => false;
  if (data.nullCount <= 0) return undefined;
  const { nullBitmap, offset } = data;
  return (row) => getBit(nullBitmap, offset + row);
}

/** The 32-bit halves of 64- or 128-bit values, low first: no bigint is needed to use them. */
export function wordsOf(values: ArrayBufferView): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength >> 2);
}

/** The 64-bit integer that starts at this word. Exact only if the result is a safe integer. */
export function readInt64(words: Int32Array, at: number): number {
  return (words[at + 1] as number) * TWO_TO_32 + ((words[at] as number) >>> 0);
}

/** The 64-bit integer that starts at this word, or NaN if it is no safe integer. */
export function readSafeInt64(words: Int32Array, at: number, signed: boolean): number {
  const value = readInt64(words, at);
  return Number.isSafeInteger(value) && (signed || value >= 0) ? value : Number.NaN;
}

/** The signed 128-bit integer that starts at this word, or NaN if it is no safe integer. */
export function readSafeInt128(words: Int32Array, at: number): number {
  const low = readSafeInt64(words, at, true);
  return readInt64(words, at + 2) === (low < 0 ? -1 : 0) ? low : Number.NaN;
}

export function writeInt64(words: Int32Array, at: number, safeInteger: number): void {
  words[at] = safeInteger;
  words[at + 1] = Math.floor(safeInteger / TWO_TO_32);
}
