import { type Data, Type } from 'apache-arrow';
import { bytesOf, offsetsOf, validityOf } from '../../arrow/layout.ts';

/** A dictionary pays once each value comes about this often. */
const MIN_REPEATS = 8;
/** Of a longer value, this many bytes at each end tell it from others. */
const HASHED_BYTES = 32;

/**
 * Whether a column is better stored plain. For ids, amounts and free text a dictionary takes two
 * to four times as long to write, and makes the file larger.
 *
 * It draws rows at random and counts the distinct values, against the count that is expected where
 * each comes `MIN_REPEATS` times. The draws are the same each time, and so is the file.
 */
export function isMostlyDistinct(parts: readonly Data[]): boolean {
  const { typeId, children } = parts[0] ?? {};
  if (typeId === Type.Bool || children?.length !== 0) return false;
  const rows = parts.reduce((sum, part) => sum + part.length, 0);
  const present = parts.reduce((sum, part) => sum + part.length - part.nullCount, 0);
  if (present === 0) return false;
  const share = 4 / Math.sqrt(present);
  const seen = new Set<number>();
  let draws = 0;
  let random = rows;
  for (const part of parts) {
    const [hashAt, isValid] = [hasherOf(part), validityOf(part)];
    for (let left = part.length * share; left > 0; left--) {
      random = (Math.imul(random, 1_664_525) + 1_013_904_223) >>> 0;
      const row = Math.floor((random / 2 ** 32) * part.length);
      if (isValid && !isValid(row)) continue;
      seen.add(hashAt(row));
      draws++;
    }
  }
  const distinct = present / MIN_REPEATS;
  return seen.size > distinct * (1 - Math.exp(-draws / distinct));
}

function hasherOf(data: Data): (row: number) => number {
  const bytes = bytesOf(data.values);
  const width = data.stride * data.values.BYTES_PER_ELEMENT;
  const offsets = data.valueOffsets && offsetsOf(data);
  return (row) => {
    const start = offsets?.[row] ?? row * width;
    const end = offsets?.[row + 1] ?? start + width;
    let hash = end - start;
    for (let at = start; at < end; at++) {
      if (at === start + HASHED_BYTES) at = Math.max(at, end - HASHED_BYTES);
      hash = Math.imul(hash ^ (bytes[at] as number), 16_777_619);
    }
    return hash;
  };
}
