import { optionName } from '@lakekit/metadata/internal/runtime';
import type { PageSummary } from '../decode/pages.ts';
import { ODataError } from '../errors.ts';
import { showUrl } from '../fetch/urls.ts';

/** The hashes are split into this many groups, so that each group's table fits the CPU's cache. */
const GROUP_BITS = 8;

type Hash = readonly [low: number, high: number];

/** Checks that no key comes twice. It holds 8 bytes a row, and 8 more during the check. */
export class UniqueKeys {
  readonly #slices: { url: string; firstRow: number; hashes: Int32Array }[] = [];

  add({ url, keys = [] }: Pick<PageSummary, 'url' | 'keys'>): void {
    let firstRow = 1;
    for (const hashes of keys) {
      this.#slices.push({ url, firstRow, hashes });
      firstRow += hashes.length / 2;
    }
  }

  verify(): void {
    for (const group of splitIntoGroups(this.#slices.map(({ hashes }) => hashes))) {
      const repeated = findRepeat(group);
      if (!repeated) continue;
      const [first, second] = this.#placesOf(repeated);
      const problem = `A key comes twice: in ${first} and in ${second}. If rows moved between pages, others are missing.`;
      const remedy = `Try again, with $orderby on the key. If the key is not unique, name one that is with ${optionName('key')}.`;
      throw new ODataError('ROWS_MISMATCH', problem, remedy);
    }
  }

  *#placesOf([low, high]: Hash): Generator<string> {
    for (const { url, firstRow, hashes } of this.#slices) {
      for (let at = 0; at < hashes.length; at += 2) {
        if (hashes[at] !== low || hashes[at + 1] !== high) continue;
        yield `row ${firstRow + at / 2} of ${showUrl(url)}`;
      }
    }
  }
}

/** Copies the hashes into groups by their top bits. */
function splitIntoGroups(slices: readonly Int32Array[]): Int32Array[] {
  const lengths = new Int32Array(2 ** GROUP_BITS);
  for (const hashes of slices) countByGroup(hashes, lengths);
  const groups = Array.from(lengths, (length) => new Int32Array(length));
  lengths.fill(0);
  for (const hashes of slices) copyByGroup(hashes, groups, lengths);
  return groups;
}

function countByGroup(hashes: Int32Array, lengths: Int32Array): void {
  for (let at = 1; at < hashes.length; at += 2) {
    const group = (hashes[at] as number) >>> (32 - GROUP_BITS);
    lengths[group] = (lengths[group] as number) + 2;
  }
}

function copyByGroup(hashes: Int32Array, groups: readonly Int32Array[], lengths: Int32Array): void {
  for (let at = 0; at < hashes.length; at += 2) {
    const high = hashes[at + 1] as number;
    const group = high >>> (32 - GROUP_BITS);
    const target = groups[group] as Int32Array;
    const length = lengths[group] as number;
    target[length] = hashes[at] as number;
    target[length + 1] = high;
    lengths[group] = length + 2;
  }
}

function findRepeat(hashes: Int32Array): Hash | undefined {
  // An open-addressing table, at most half full. A slot holds the position of a high half, or 0.
  const slots = new Int32Array(2 ** (32 - Math.clz32(hashes.length)));
  const mask = slots.length - 1;
  for (let at = 1; at < hashes.length; at += 2) {
    const low = hashes[at - 1] as number;
    const high = hashes[at] as number;
    let slot = low & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const other = slots[slot] as number;
      if (hashes[other - 1] === low && hashes[other] === high) return [low, high];
    }
    slots[slot] = at;
  }
  return undefined;
}
