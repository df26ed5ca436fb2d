import { type Data, Type } from 'apache-arrow';
import { getBit, offsetsOf } from '../../arrow/layout.ts';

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
  const seen = new HashSet(Math.min(present, Math.ceil(rows * share) + parts.length));
  for (const part of parts) sample(part, Math.ceil(part.length * share), seen);
  const distinct = present / MIN_REPEATS;
  return seen.size > distinct * (1 - Math.exp(-seen.added / distinct));
}

function sample(data: Data, draws: number, seen: HashSet): void {
  const { length, values, stride, nullCount, nullBitmap, offset } = data;
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const width = stride * values.BYTES_PER_ELEMENT;
  const offsets = data.valueOffsets && offsetsOf(data);
  for (let left = draws, random = length + seen.added; left > 0; left--) {
    random = (Math.imul(random, 1_664_525) + 1_013_904_223) | 0;
    const row = Math.floor(((random >>> 2) / 2 ** 30) * length);
    if (nullCount > 0 && !getBit(nullBitmap, offset + row)) continue;
    if (offsets) seen.add(hashOf(bytes, offsets[row] as number, offsets[row + 1] as number));
    else seen.add(hashOf(bytes, row * width, (row + 1) * width));
  }
}

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = end - start;
  for (let at = start; at < end; at++) {
    if (at === start + HASHED_BYTES) at = Math.max(at, end - HASHED_BYTES);
    hash = Math.imul(hash ^ (bytes[at] as number), 16_777_619);
  }
  return hash;
}

/** Counts distinct hashes. All share one table, so a new one ends the one before. */
class HashSet {
  static #shared = new Int32Array(0);
  size = 0;
  added = 0;
  readonly #slots: Int32Array;
  readonly #shift: number;

  constructor(most: number) {
    this.#shift = Math.clz32(most * 2);
    const count = 2 ** (32 - this.#shift);
    if (HashSet.#shared.length < count) HashSet.#shared = new Int32Array(count);
    this.#slots = HashSet.#shared.subarray(0, count).fill(0);
  }

  add(hash: number): void {
    const slots = this.#slots;
    const entry = hash || 1;
    let slot = Math.imul(entry, 0x9e3779b1) >>> this.#shift;
    while (slots[slot] !== 0 && slots[slot] !== entry) slot = (slot + 1) & (slots.length - 1);
    if (slots[slot] === 0) this.size++;
    slots[slot] = entry;
    this.added++;
  }
}
