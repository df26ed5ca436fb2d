import type { Records } from '../read/records.ts';
import { COMMA } from '../values/ascii.ts';

const POLYNOMIAL = 0xedb88320;
const TABLES = makeTables();

/**
 * The CRC-32 of a record's values at these positions, joined by commas, or else of its whole text.
 * It is what `zlib.crc32` gives, without the string and the native call for each row.
 */
export function rowChecksum(
  records: Records,
  record: number,
  positions: readonly number[] | undefined,
): number {
  const { view, starts, ends, fieldStarts, fieldEnds } = records;
  if (!positions)
    return ~addBytes(-1, view, starts[record] as number, ends[record] as number) >>> 0;
  const first = records.firstFields[record] as number;
  const width = records.widthOf(record);
  let crc = -1;
  for (let at = 0; at < positions.length; at++) {
    if (at > 0) crc = addByte(crc, COMMA);
    const field = first + (positions[at] as number);
    if (field < first + width)
      crc = addBytes(crc, view, fieldStarts[field] as number, fieldEnds[field] as number);
  }
  return ~crc >>> 0;
}

/** Takes four bytes at a time, by the method that is known as slicing-by-4. */
function addBytes(initial: number, view: DataView, start: number, end: number): number {
  let crc = initial;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = crc ^ view.getInt32(at, true);
    crc =
      (TABLES[768 + (word & 0xff)] as number) ^
      (TABLES[512 + ((word >>> 8) & 0xff)] as number) ^
      (TABLES[256 + ((word >>> 16) & 0xff)] as number) ^
      (TABLES[word >>> 24] as number);
  }
  for (; at < end; at++) crc = addByte(crc, view.getUint8(at));
  return crc;
}

function addByte(crc: number, byte: number): number {
  return (TABLES[(crc ^ byte) & 0xff] as number) ^ (crc >>> 8);
}

/** Four tables of 256, for a byte that is followed by none to three others. */
function makeTables(): Int32Array {
  const tables = new Int32Array(1024);
  for (let at = 0; at < tables.length; at++) {
    let crc = at < 256 ? at : (tables[at - 256] as number);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
    tables[at] = crc;
  }
  return tables;
}
