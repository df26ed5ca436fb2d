import type { DataType } from '@lakekit/metadata';
import { grown } from '@lakekit/metadata/internal/columns';
import type { Data } from 'apache-arrow';
import { CHUNK_ROWS, KeyWords, keyColumn } from './key-words.ts';

const FIRST_SLOTS = 1024;

/** How long an array becomes that must hold this many items. */
export function roomFor(items: number): number {
  return Math.ceil(items * 1.5);
}

/**
 * Numbers the distinct values of some columns from 0, in the order of their first rows. It compares
 * whole values, not hashes, and holds them in typed arrays, outside the JavaScript heap.
 */
export class KeyTable {
  size = 0;
  readonly #types: readonly DataType[];
  /** The rows that are being looked up. */
  readonly #chunk = new KeyWords();
  readonly #hashes = new Int32Array(CHUNK_ROWS);
  /** All keys, one after another. */
  #words: Int32Array = new Int32Array(FIRST_SLOTS);
  /** Where each key starts, and where the last one ends. */
  #starts: Int32Array = new Int32Array(FIRST_SLOTS);
  /** Pairs of a hash and its key's number plus one. At most half are in use. */
  #slots: Int32Array = new Int32Array(FIRST_SLOTS * 2);
  /** Made by the first look-up after a key was added. */
  #filter: Uint8Array | undefined;

  constructor(types: readonly DataType[]) {
    this.#types = types;
  }

  /** The number of each row's key. A new key gets the next. */
  add(columns: readonly Data[]): Int32Array {
    return this.#lookUp(columns, 'add');
  }

  /** The number of each row's key, or -1. */
  find(columns: readonly Data[]): Int32Array {
    return this.#lookUp(columns, 'find');
  }

  /** Whether it has the key of any row. */
  hasAny(columns: readonly Data[]): boolean {
    return this.#lookUp(columns, 'first').some(isFound);
  }

  /** @param goal With `first`, the numbers end soon after the first key that it has. */
  #lookUp(columns: readonly Data[], goal: 'add' | 'find' | 'first'): Int32Array {
    const keys = columns.map((data, slot) => keyColumn(data, this.#types[slot] as DataType));
    const numbers = new Int32Array(columns[0]?.length ?? 0);
    for (let first = 0; first < numbers.length; first += CHUNK_ROWS) {
      const some = numbers.subarray(first, first + CHUNK_ROWS);
      this.#chunk.fill(keys, first, some.length);
      hashAll(this.#chunk, some.length, this.#hashes);
      if (goal === 'add') this.#addAll(some);
      else this.#findAll(some);
      if (goal === 'first' && some.some(isFound)) return some;
    }
    return numbers;
  }

  #addAll(numbers: Int32Array): void {
    this.#filter = undefined;
    for (let row = 0; row < numbers.length; row++) {
      const slot = this.#slotOf(row, this.#hashes[row] as number);
      const number = (this.#slots[slot + 1] as number) - 1;
      numbers[row] = number === -1 ? this.#insert(row, slot) : number;
    }
  }

  #findAll(numbers: Int32Array): void {
    this.#filter ??= filterOf(this.#slots);
    const filter = this.#filter;
    for (let row = 0; row < numbers.length; row++) {
      const hash = this.#hashes[row] as number;
      const mayHave = (filter[(hash >>> 3) & (filter.length - 1)] as number) & (1 << (hash & 7));
      numbers[row] = mayHave ? (this.#slots[this.#slotOf(row, hash) + 1] as number) - 1 : -1;
    }
  }

  /** The slot that has the key of this row of the chunk, or else the free one for it. */
  #slotOf(row: number, hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.#equals((slots[slot + 1] as number) - 1, row)) break;
    }
    return slot;
  }

  #equals(number: number, row: number): boolean {
    const { words, starts } = this.#chunk;
    const start = starts[row] as number;
    const end = starts[row + 1] as number;
    const shift = (this.#starts[number] as number) - start;
    if (this.#starts[number + 1] !== end + shift) return false;
    for (let at = start; at < end; at++) if (words[at] !== this.#words[at + shift]) return false;
    return true;
  }

  #insert(row: number, slot: number): number {
    const { words, starts } = this.#chunk;
    const start = starts[row] as number;
    const end = starts[row + 1] as number;
    const shift = (this.#starts[this.size] as number) - start;
    if (end + shift > this.#words.length) this.#words = grown(this.#words, roomFor(end + shift));
    for (let at = start; at < end; at++) this.#words[at + shift] = words[at] as number;
    this.#slots[slot] = this.#hashes[row] as number;
    this.#slots[slot + 1] = ++this.size;
    if (this.size === this.#starts.length) this.#starts = grown(this.#starts, roomFor(this.size));
    this.#starts[this.size] = end + shift;
    if (this.size * 4 > this.#slots.length) this.#slots = rehashed(this.#slots);
    return this.size - 1;
  }
}

function isFound(number: number): boolean {
  return number !== -1;
}

/**
 * A bit for each hash in the slots. Most stored keys are not in an upsert's input, and this shows
 * that of nine in ten without a look at the slots, which are too large for the processor's cache.
 */
function filterOf(slots: Int32Array): Uint8Array {
  const filter = new Uint8Array(slots.length / 2);
  for (let slot = 0; slot < slots.length; slot += 2) {
    const hash = slots[slot] as number;
    const bit = slots[slot + 1] === 0 ? 0 : 1 << (hash & 7);
    (filter[(hash >>> 3) & (filter.length - 1)] as number) |= bit;
  }
  return filter;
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

function hashAll({ words, starts }: KeyWords, count: number, hashes: Int32Array): void {
  for (let row = 0, at = 0; row < count; row++) {
    let hash = 0;
    for (const end = starts[row + 1] as number; at < end; at++) {
      hash = Math.imul(hash ^ (words[at] as number), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash = Math.imul(hash, 0x85ebca6b);
    hashes[row] = hash ^ (hash >>> 13);
  }
}
