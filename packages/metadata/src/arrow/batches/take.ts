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

/** Row numbers, from 0, in any order and with repeats. -1 gives a null. */
export type RowIndices = Int32Array | Uint32Array;

const SHORT = 48;

export function takeRows(batch: RecordBatch, rows: RowIndices): RecordBatch {
  return new RecordBatch(batch.schema, takeData(batch.data, rows) as Data<Struct>);
}

/** A new column of these rows. It shares no memory with `data`. */
export function takeData(data: Data, rows: RowIndices): Data {
  const length = rows.length;
  if (data.typeId === Type.Null) return createData(data.type, { length });
  const validity = takeValidity(data, rows);
  return createData(data.type, { ...takeBuffers(data, rows), length, validity });
}

function takeBuffers(data: Data, rows: RowIndices): Omit<DataParts, 'length'> {
  if (data.typeId === Type.Bool) return { values: takeBits(data.values, data.offset, rows) };
  if (data.typeId === Type.Struct) {
    return { children: data.children.map((child) => takeData(child, rows)) };
  }
  if (!data.valueOffsets) return { values: takeFixed(data, rows) };
  const from = offsetsOf(data);
  const offsets = takeOffsets(from, rows);
  const [child] = data.children;
  if (child) return { offsets, children: [takeData(child, itemRows(from, offsets, rows))] };
  return { offsets, values: takeBytes(data.values, from, offsets, rows) };
}

function takeValidity(data: Data, rows: RowIndices): Uint8Array | undefined {
  if (data.nullCount > 0) return takeBits(data.nullBitmap, data.offset, rows);
  if (rows instanceof Uint32Array || !rows.includes(-1)) return undefined;
  return takeBits(newBitmap(data.length).fill(0xff), 0, rows);
}

function takeBits(bits: Uint8Array, offset: number, rows: RowIndices): Uint8Array {
  const taken = newBitmap(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if (row >= 0 && getBit(bits, offset + row)) setBit(taken, at);
  }
  return taken;
}

/** Moves values as 32-bit words where they are that wide, which needs no bigint and keeps NaNs. */
function takeFixed({ values, stride, ArrayType }: Data, rows: RowIndices): Data['values'] {
  const width = stride * values.BYTES_PER_ELEMENT;
  const taken = new ArrayType(rows.length * stride);
  const Unit = width % 4 === 0 && values.byteOffset % 4 === 0 ? Int32Array : Uint8Array;
  const units = width / Unit.BYTES_PER_ELEMENT;
  const from = new Unit(values.buffer, values.byteOffset, values.byteLength / (width / units));
  const to = new Unit(taken.buffer);
  for (let at = 0; at < rows.length; at++) {
    const start = (rows[at] as number) * units;
    if (start < 0) continue;
    for (let unit = 0; unit < units; unit++) to[at * units + unit] = from[start + unit] as number;
  }
  return taken;
}

function takeOffsets(from: Int32Array, rows: RowIndices): Int32Array {
  const offsets = new Int32Array(rows.length + 1);
  let end = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if (row >= 0) end += (from[row + 1] as number) - (from[row] as number);
    offsets[at + 1] = end;
  }
  checkOffset(end);
  return offsets;
}

function itemRows(from: Int32Array, offsets: Int32Array, rows: RowIndices): Uint32Array {
  const items = new Uint32Array(offsets[rows.length] as number);
  for (let at = 0, item = 0; at < rows.length; at++) {
    const end = offsets[at + 1] as number;
    for (let source = from[rows[at] as number] as number; item < end; ) items[item++] = source++;
  }
  return items;
}

function takeBytes(
  bytes: Uint8Array,
  from: Int32Array,
  offsets: Int32Array,
  rows: RowIndices,
): Uint8Array {
  const taken = new Uint8Array(offsets[rows.length] as number);
  for (let at = 0; at < rows.length; at++) {
    const start = offsets[at] as number;
    const count = (offsets[at + 1] as number) - start;
    if (count === 0) continue;
    const source = from[rows[at] as number] as number;
    if (count > SHORT) taken.set(bytes.subarray(source, source + count), start);
    else for (let n = 0; n < count; n++) taken[start + n] = bytes[source + n] as number;
  }
  return taken;
}
