import { type Data, Type } from 'apache-arrow';
import { validityOf } from '../layout.ts';

/**
 * How many null rows end a column without a place in its buffers. Arrow makes them when it brings
 * the columns of a table to one length: it extends only the null bitmap.
 */
export function paddedRows(data: Data): number {
  const isValid = validityOf(data);
  if (!isValid || data.type.typeId === Type.Null) return 0;
  let filled = data.length;
  while (filled > 0 && !isValid(filled - 1)) filled--;
  return hasRoomForAll(data, filled) ? 0 : data.length - filled;
}

function hasRoomForAll(data: Data, filled: number): boolean {
  const { type, offset, length, stride, values, valueOffsets, children } = data;
  if (valueOffsets) return valueOffsets[length] >= valueOffsets[filled];
  if (type.typeId === Type.Bool) return values.length * 8 >= offset + length;
  if (values) return values.length >= length * stride;
  return type.children.every((_, slot) => (children[slot]?.length ?? 0) >= length * stride);
}
