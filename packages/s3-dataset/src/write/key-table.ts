import type { DataType } from '@lakekit/metadata';
import { offsetsOf, validityOf, valueReader, wordsOf } from '@lakekit/metadata/arrow';
import type { Data } from 'apache-arrow';

/** Writes a row's value at a position, and returns the position after it. */
type WordWriter = (words: Int32Array, at: number, row: number) => number;

const FIRST_SLOTS = 1024;
const NULL_WORD = -1;

/**
 * Numbers the distinct values of some columns from 0, in the order of their first rows. It compares
 * whole values, not hashes, and holds them in typed arrays, outside the JavaScript heap.
 */
export class KeyTable {
  size = 0;
  readonly #types: readonly DataType[];
  /** All keys, one after another, and then the one being looked up. */
  #words: Int32Array = new Int32Array(FIRST_SLOTS);
  /** Where each key starts, and where the last one ends. */
  #starts: Int32Array = new Int32Array(FIRST_SLOTS);
  /** Pairs of a hash and its key's number plus one. At most half are in use. */
  #slots: Int32Array = new Int32Array(FIRST_SLOTS * 2);

  constructor(types: readonly DataType[]) {
    this.#types = types;
  }

  /** The number of each row's key. A new key gets the next. */
  add(columns: readonly Data[]): Int32Array {
    return this.#lookUp(columns, true);
  }

  /** The number of each row's key, or -1. */
  find(columns: readonly Data[]): Int32Array {
    return this.#lookUp(columns, false);
  }

  #lookUp(columns: readonly Data[], adds: boolean): Int32Array {
    const writers = columns.map((data, slot) => writerFor(data, this.#types[slot] as DataType));
    const longest = columns.reduce((sum, data) => sum + mostWords(data), 0);
    const numbers = new Int32Array(columns[0]?.length ?? 0);
    for (let row = 0; row < numbers.length; row++) {
      const start = this.#starts[this.size] as number;
      if (start + longest > this.#words.length) this.#words = grown(this.#words, start + longest);
      let end = start;
      for (const write of writers) end = write(this.#words, end, row);
      numbers[row] = this.#numberOf(start, end, adds);
    }
    return numbers;
  }

  #numberOf(start: number, end: number, adds: boolean): number {
    const slots = this.#slots;
    const hash = hashOf(this.#words, start, end);
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      const number = (slots[slot + 1] as number) - 1;
      if (slots[slot] === hash && this.#equals(number, start, end)) return number;
    }
    if (!adds) return -1;
    slots[slot] = hash;
    slots[slot + 1] = ++this.size;
    if (this.size === this.#starts.length) this.#starts = grown(this.#starts, this.size);
    this.#starts[this.size] = end;
    if (this.size * 4 > slots.length) this.#slots = rehashed(slots);
    return this.size - 1;
  }

  #equals(number: number, start: number, end: number): boolean {
    const words = this.#words;
    const shift = (this.#starts[number] as number) - start;
    if (this.#starts[number + 1] !== end + shift) return false;
    for (let at = start; at < end; at++) if (words[at] !== words[at + shift]) return false;
    return true;
  }
}

export function grown(items: Int32Array, needed: number): Int32Array {
  const longer = new Int32Array(Math.ceil(needed * 1.5));
  longer.set(items);
  return longer;
}

function rehashed(slots: Int32Array): Int32Array {
  const larger = new Int32Array(slots.length * 2);
  const mask = larger.length - 2;
  for (let from = 0; from < slots.length; from += 2) {
    if (slots[from + 1] === 0) continue;
    let to = (slots[from] as number) & mask;
    while (larger[to + 1] !== 0) to = (to + 2) & mask;
    larger[to] = slots[from] as number;
    larger[to + 1] = slots[from + 1] as number;
  }
  return larger;
}

function hashOf(words: Int32Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) {
    hash = Math.imul(hash ^ (words[at] as number), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

/** An upper bound for any row of the column, with its leading word. */
function mostWords(data: Data): number {
  if (!data.valueOffsets) return 4 + data.stride;
  const offsets = offsetsOf(data);
  let most = 0;
  for (let row = 0; row < data.length; row++) {
    most = Math.max(most, (offsets[row + 1] as number) - (offsets[row] as number));
  }
  return 2 + (most >> 2);
}

/** Each value starts with a word for its length, or for null, so that no two keys run together. */
function writerFor(data: Data, type: DataType): WordWriter {
  const write = presentWriterFor(data, type);
  const isValid = validityOf(data);
  if (!isValid) return write;
  return (words, at, row) => {
    if (isValid(row)) return write(words, at, row);
    words[at] = NULL_WORD;
    return at + 1;
  };
}

function presentWriterFor(data: Data, type: DataType): WordWriter {
  const { values, stride } = data;
  if (data.valueOffsets) {
    const offsets = offsetsOf(data);
    return (words, at, row) =>
      writeBytes(words, at, values, offsets[row] as number, offsets[row + 1] as number);
  }
  if (type.kind === 'fixed_binary') {
    return (words, at, row) => writeBytes(words, at, values, row * stride, (row + 1) * stride);
  }
  const isPlain = type.kind !== 'float' && type.kind !== 'bool' && values?.BYTES_PER_ELEMENT >= 4;
  if (isPlain) return wordCopier(wordsOf(values), (stride * values.BYTES_PER_ELEMENT) / 4);
  // Adding 0 makes -0 the same key as 0, and every NaN is the same key.
  const read = valueReader(data, type);
  const numbers = new Float64Array(data.length);
  for (let row = 0; row < data.length; row++) {
    const number = Number(read(row));
    numbers[row] = Number.isNaN(number) ? Number.NaN : number + 0;
  }
  return wordCopier(wordsOf(numbers), 2);
}

function wordCopier(source: Int32Array, width: number): WordWriter {
  return (words, at, row) => {
    words[at] = 0;
    for (let n = 0; n < width; n++) words[at + 1 + n] = source[row * width + n] as number;
    return at + 1 + width;
  };
}

function writeBytes(
  words: Int32Array,
  at: number,
  bytes: Uint8Array,
  start: number,
  end: number,
): number {
  let next = at;
  words[next++] = end - start;
  for (let from = start; from < end; from += 4) {
    let word = 0;
    for (let n = Math.min(from + 4, end) - 1; n >= from; n--)
      word = (word << 8) | (bytes[n] as number);
    words[next++] = word;
  }
  return next;
}
