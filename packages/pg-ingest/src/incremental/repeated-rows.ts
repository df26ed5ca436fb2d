import { groupBy, optionName } from '@lakekit/metadata/internal/runtime';
import { IngestError } from '../errors.ts';
import type { Rows } from '../read/rows.ts';
import { rowChecksum } from './row-checksum.ts';

/** How many rows the ledger knows at each end of a file. */
export const SAMPLE_ROWS = 8;
/** Most of the rows that are sampled at one end. Fewer may be chance. */
const MIN_SHARED_ROWS = 5;
/** A file with fewer rows may well be found inside another. */
const MIN_WHOLE_FILE_ROWS = 3;
/** Shared rows count if the odds against chance are at least this, for all earlier files together. */
const MIN_ODDS = 100;
/** How many of a file's first rows are compared with each other, to learn how often rows repeat. */
export const VARIETY_ROWS = 16_384;
/** A row that many files start or end with is common, so only the latest of them are kept. */
const MAX_ENDS_PER_ROW = 16;
const FILTER_SIZE = 2 ** 18;
const REPEATED = -1;
const DATE = /\b\d{4}[-/]\d\d[-/]\d\d|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b/;

/** The part of a fingerprint that is about rows. */
interface Samples {
  readonly samples?: readonly number[];
  readonly lastSamples?: readonly number[];
  readonly fields?: readonly string[] | undefined;
}

/** The checksums of the first or the last rows of a file. */
interface FileEnd {
  readonly name: string;
  readonly side: 'samples' | 'lastSamples';
  readonly rows: readonly number[];
}

/** The first and last rows of the files that a table with no key has, and of those read since. */
export class FileEnds {
  files = 0;
  /** The columns that the latest file was sampled by. */
  fields: readonly string[] | undefined;
  readonly #byRow = new Map<number, FileEnd[]>();
  /** Rules out nearly every row, far faster than the map does. */
  readonly #filter = new Uint8Array(FILTER_SIZE);

  add(name: string, samples: Samples): void {
    if (!samples.samples?.length) return;
    this.files++;
    this.fields = samples.fields;
    for (const side of ['samples', 'lastSamples'] as const) {
      const end = { name, side, rows: samples[side] ?? [] };
      for (const row of new Set(end.rows)) {
        this.#byRow.set(row, [end, ...this.find(row)].slice(0, MAX_ENDS_PER_ROW));
        this.#filter[row & (FILTER_SIZE - 1)] = 1;
      }
    }
  }

  has(row: number): boolean {
    return this.#filter[row & (FILTER_SIZE - 1)] === 1 && this.#byRow.has(row);
  }

  find(row: number): readonly FileEnd[] {
    return this.#byRow.get(row) ?? [];
  }
}

/**
 * Looks for the ends of earlier files among all the rows of a new one. Equal rows are allowed in a
 * table with no key, so only those count that are unlikely to be equal by chance.
 */
export class OverlapSearch {
  readonly #ends: FileEnds;
  /** For each sampled row that the file has, its number there, or `REPEATED`. */
  readonly #found = new Map<number, number>();
  readonly #dated = new Set<number>();
  readonly #firstRows = new Set<number>();
  #rows = 0;

  constructor(ends: FileEnds) {
    this.#ends = ends;
  }

  scan({ records, data, count }: Rows, positions: readonly number[] | undefined): void {
    for (let at = 0; at < count; at++, this.#rows++) {
      const record = data[at] as number;
      const row = rowChecksum(records, record, positions);
      if (this.#rows < VARIETY_ROWS) this.#firstRows.add(row);
      if (!this.#ends.has(row)) continue;
      const isRepeated = this.#found.has(row);
      this.#found.set(row, isRepeated ? REPEATED : this.#rows);
      if (!isRepeated && DATE.test(records.textOf(record))) this.#dated.add(row);
    }
  }

  /** The error that is to stop the load, if the file overlaps another. Call it once it is scanned. */
  findOverlap(name: string): IngestError | undefined {
    const ends = new Set([...this.#found.keys()].flatMap((row) => this.#ends.find(row)));
    const shared = [...ends].find(
      (end) => this.#hasSameEnd(end) || this.#hasRunOf(end) || this.#hasDatedRowsOf(end),
    );
    return shared && overlap(name, shared);
  }

  /** A new export of a whole table starts or ends as the last one did, but for a few rows. */
  #hasSameEnd({ rows, side }: FileEnd): boolean {
    const isAtEnd = (place: number) =>
      side === 'samples' ? place < SAMPLE_ROWS : place >= this.#rows - SAMPLE_ROWS;
    const places = rows.filter((row) => this.#isOnce(row)).map((row) => this.#placeOf(row));
    return this.#areManyBeyondChance(this.#rowsPerRepeat() / SAMPLE_ROWS, places.filter(isAtEnd));
  }

  /** Whether the rows stand in the same order here. A few do, where one file follows the other. */
  #hasRunOf({ rows, side }: FileEnd): boolean {
    const starts = rows.flatMap((row, at) => (this.#isOnce(row) ? this.#placeOf(row) - at : []));
    return [...groupBy(starts, (start) => start)].some(([start, { length: shared }]) => {
      const outside = side === 'lastSamples' ? -start : start + rows.length - this.#rows;
      const whole =
        outside > 0 ? rows.length - outside : Math.max(rows.length, MIN_WHOLE_FILE_ROWS);
      // If the file has others of the rows elsewhere, they are rows that come on any day.
      const isWhole = shared === whole && shared === starts.length;
      const isRun = isWhole || shared >= MIN_SHARED_ROWS;
      return isRun && this.#isBeyondChance(this.#rowsPerRepeat(), shared);
    });
  }

  /** An export of the last days may be in any order. Rows with no date may come on any day. */
  #hasDatedRowsOf({ rows }: FileEnd): boolean {
    const shared = rows.filter((row) => this.#isOnce(row) && this.#dated.has(row));
    // By the birthday problem, about this many different rows are possible.
    const possible = (this.#rowsPerRepeat() * Math.min(this.#rows, VARIETY_ROWS)) / 2;
    return this.#areManyBeyondChance(possible / this.#rows, shared);
  }

  #areManyBeyondChance(oddsPerRow: number, shared: readonly number[]): boolean {
    const { size } = new Set(shared);
    // Half the odds, as any of the sampled rows may be the ones that are shared.
    return size >= MIN_SHARED_ROWS && this.#isBeyondChance(oddsPerRow / 2, size);
  }

  #isBeyondChance(oddsPerRow: number, rows: number): boolean {
    return oddsPerRow ** rows >= MIN_ODDS * this.#ends.files;
  }

  #rowsPerRepeat(): number {
    const compared = Math.min(this.#rows, VARIETY_ROWS);
    return compared / (compared - this.#firstRows.size + 1);
  }

  #placeOf(row: number): number {
    return this.#found.get(row) ?? REPEATED;
  }

  #isOnce(row: number): boolean {
    return this.#placeOf(row) !== REPEATED;
  }
}

function overlap(name: string, other: FileEnd): IngestError {
  const which = other.side === 'samples' ? 'first' : 'last';
  return new IngestError(
    'FILE_OVERLAPS',
    `${name} repeats the ${which} rows of ${other.name}. Loading both could store rows twice.`,
    `To update rows by key, pass ${optionName('key')}. If each file is the whole table, pass ${optionName('mode', 'replace')}, ` +
      `and ${optionName('newest', true)} for a folder. If equal rows are right, pass ${optionName('fileColumn')} ` +
      `to keep the rows of every file from now on, or load this file alone with ${optionName('force', true)}.`,
    { details: { file: name } },
  );
}
