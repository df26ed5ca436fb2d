import { parseType } from '@lakekit/metadata';
import { bytesOf, createBuilder, offsetsOf, takeData } from '@lakekit/metadata/arrow';
import type { Data } from 'apache-arrow';
import { parsePeriod } from './periods.ts';
import type { Derivation } from './plan.ts';

const MILLIS_PER_DAY = 86_400_000;

/** Numbers the distinct values of string columns. It makes one string for each, not one a row. */
export class CodeBook {
  readonly codes: string[] = [];
  readonly #spellings: Buffer[] = [];
  /** By the hash of a code's bytes. A code whose hash is taken moves on to the next free one. */
  readonly #numbers = new Map<number, number>();

  /** The number of each row's code. Null counts as the empty code. */
  numbersOf(data: Data): Int32Array {
    const offsets = offsetsOf(data);
    const bytes = bytesOf(data.values);
    const numbers = new Int32Array(data.length);
    let previous = -1;
    for (let row = 0; row < numbers.length; row++) {
      const start = offsets[row] as number;
      const end = offsets[row + 1] as number;
      if (previous < 0 || !this.#spells(previous, bytes, start, end)) {
        previous = this.#numberOf(bytes, start, end);
      }
      numbers[row] = previous;
    }
    return numbers;
  }

  #numberOf(bytes: Buffer, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
    for (hash >>>= 2; ; hash++) {
      const known = this.#numbers.get(hash);
      if (known === undefined) break;
      if (this.#spells(known, bytes, start, end)) return known;
    }
    this.#numbers.set(hash, this.codes.length);
    this.#spellings.push(Buffer.from(bytes.subarray(start, end)));
    return this.codes.push(bytes.toString('utf8', start, end)) - 1;
  }

  #spells(number: number, bytes: Buffer, start: number, end: number): boolean {
    const spelling = this.#spellings[number] as Buffer;
    if (spelling.length !== end - start) return false;
    // Codes mostly differ at their end.
    for (let at = spelling.length - 1; at >= 0; at--) {
      if (spelling[at] !== bytes[start + at]) return false;
    }
    return true;
  }
}

export function derivedType({ kind }: Derivation): string {
  return kind === 'start' || kind === 'end' ? 'date32' : 'string';
}

/** Makes the columns that follow from one column of codes, working out each code once. */
export function deriverOf(data: Data): (derivation: Derivation) => Data {
  const book = new CodeBook();
  const numbers = book.numbersOf(data);
  return (derivation) => {
    const builder = createBuilder(parseType(derivedType(derivation)), book.codes.length);
    for (const code of book.codes) builder.append(deriveValue(code.trim(), derivation));
    return takeData(builder.finish(), numbers);
  };
}

function deriveValue(code: string, derivation: Derivation): unknown {
  if (derivation.kind === 'lookup') return derivation.values.get(code);
  const value = parsePeriod(code)?.[derivation.kind];
  return typeof value === 'number' ? new Date(value * MILLIS_PER_DAY) : value;
}
