import { type Data, RecordBatch, type Struct, Type } from 'apache-arrow';
import {
  checkOffset,
  createData,
  type DataParts,
  getBit,
  newBitmap,
  offsetsOf,
  setBit,
} from '../layout.ts';

/** One batch of the rows of these, which are at least one and share a schema. */
export function concatBatches(batches: readonly RecordBatch[]): RecordBatch {
  const first = batches[0] as RecordBatch;
  if (batches.length === 1) return first;
  const data = concatData(batches.map((batch) => batch.data));
  return new RecordBatch(first.schema, data as Data<Struct>);
}

/** A new column of the rows of these, which are at least one and share a type. */
export function concatData(parts: readonly Data[]): Data {
  const { type } = parts[0] as Data;
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  if (type.typeId === Type.Null) return createData(type, { length });
  const validity = parts.some((part) => part.nullCount > 0)
    ? concatBits(parts, length, (part) => (part.nullCount > 0 ? part.nullBitmap : undefined))
    : undefined;
  return createData(type, { ...concatBuffers(parts, length), length, validity });
}

function concatBuffers(parts: readonly Data[], length: number): Omit<DataParts, 'length'> {
  const { typeId, children, valueOffsets, stride } = parts[0] as Data;
  if (typeId === Type.Bool) return { values: concatBits(parts, length, (part) => part.values) };
  if (typeId === Type.Struct) {
    const childrenAt = (slot: number) => parts.map((part) => part.children[slot] as Data);
    return { children: children.map((_, slot) => concatData(childrenAt(slot))) };
  }
  if (valueOffsets) return concatRanges(parts, length);
  return { values: joinArrays(parts.map((part) => part.values.subarray(0, part.length * stride))) };
}

function concatRanges(parts: readonly Data[], length: number): Omit<DataParts, 'length'> {
  const offsets = new Int32Array(length + 1);
  let row = 0;
  const ranges = parts.map((part) => {
    const from = offsetsOf(part);
    const [start, end] = [from[0] as number, from[part.length] as number];
    const shift = (offsets[row] as number) - start;
    checkOffset(end + shift);
    for (let at = 1; at <= part.length; at++) offsets[++row] = (from[at] as number) + shift;
    return { part, start, end };
  });
  if (parts[0]?.children.length === 0) {
    const values = joinArrays(
      ranges.map(({ part, start, end }) => part.values.subarray(start, end)),
    );
    return { offsets, values };
  }
  const items = ranges.map(({ part, start, end }) => part.children[0]?.slice(start, end - start));
  return { offsets, children: [concatData(items as Data[])] };
}

/** A part without a bitmap has every bit set. */
function concatBits(
  parts: readonly Data[],
  length: number,
  bitmapOf: (part: Data) => Uint8Array | undefined,
): Uint8Array {
  const joined = newBitmap(length);
  let at = 0;
  for (const part of parts) {
    const bitmap = bitmapOf(part);
    for (let row = 0; row < part.length; row++, at++) {
      if (!bitmap || getBit(bitmap, part.offset + row)) setBit(joined, at);
    }
  }
  return joined;
}

function joinArrays(arrays: readonly Data['values'][]): Data['values'] {
  const Kind = arrays[0] instanceof Uint8Array ? Uint8Array : arrays[0].constructor;
  const joined = new Kind(arrays.reduce((sum, array) => sum + array.length, 0));
  let at = 0;
  for (const array of arrays) {
    joined.set(array, at);
    at += array.length;
  }
  return joined;
}
