import { groupBy, optionName, warn } from '@lakekit/metadata/internal/runtime';
import { IngestError } from '../errors.ts';
import type { ReadOptions } from '../read/options.ts';
import {
  type Fingerprint,
  type FoundRows,
  type TrackedSource,
  UNKNOWN_HEAD,
} from './fingerprint.ts';
import { byLoadOrder, identityOf, isSamePlace, type LoadedFile } from './loaded-file.ts';
import { dateInName } from './name-dates.ts';
import { StemIndex } from './name-stems.ts';
import { hashPrefixes, likelyEnds, type Prefix } from './prefixes.ts';
import { SAMPLE_ROWS } from './repeated-rows.ts';

/** Two files with different names may well start with the same row or two. */
const MIN_ROWS_UNDER_OTHER_NAME = 3;

/** Content that an earlier load, or an earlier file of this one, appends. */
interface Earlier {
  readonly name: string;
  readonly from: LoadedFile | TrackedSource;
  readonly fingerprint: Fingerprint;
  /** Whether it has the name of the file that it is compared with, or one name adds to the other. */
  readonly hasLikeName: boolean;
}

/** Compares each file of a load with no key with what the table has, so that no record comes twice. */
export class AppendedFiles {
  readonly #options: ReadOptions;
  readonly #samplesOf: (file: LoadedFile) => Promise<number[]>;
  readonly #byName = new StemIndex<LoadedFile | TrackedSource>();
  readonly #byHead = new Map<number | undefined, (LoadedFile | TrackedSource)[]>();

  /** @param samplesOf Finds the checksums of the first rows of a file of format 1. */
  constructor(
    loaded: readonly LoadedFile[],
    options: ReadOptions,
    samplesOf: (file: LoadedFile) => Promise<number[]>,
  ) {
    this.#options = options;
    this.#samplesOf = samplesOf;
    for (const file of loaded.toSorted(byLoadOrder)) this.#add(file.fingerprint.head, file);
  }

  /**
   * Gives the file that had the same content, if there is one. If it has grown from one, it is made
   * to leave out the old records. It throws if it repeats old records in any other way.
   */
  async compare(file: TrackedSource): Promise<LoadedFile | TrackedSource | undefined> {
    const head = await file.head();
    const related = await this.#findRelated(file, head);
    if (related.length > 0) {
      const lengths = await this.#lengthsToTry(file, related);
      const { whole, prefixes } = await hashPrefixes(
        file.source.file,
        lengths,
        this.#options.signal,
      );
      const same = related.find(({ fingerprint }) => fingerprint.sha256 === whole);
      if (same) return same.from;
      if (file.source.format !== 'table') await this.#skipOldRecords(file, related, prefixes);
    }
    this.#add(head, file);
    return undefined;
  }

  #add(head: number | undefined, file: LoadedFile | TrackedSource): void {
    const files = this.#byHead.get(head) ?? [];
    this.#byHead.set(head, files);
    files.push(file);
    this.#byName.add(file);
  }

  /** What starts as this file does or may do so, and what had its name or one like it. */
  async #findRelated(file: TrackedSource, head: number): Promise<Earlier[]> {
    const namesakes = new Set(isSameFile(file, file.name) ? this.#byName.find(file.name) : []);
    const heads =
      head === UNKNOWN_HEAD ? [...this.#byHead.keys()] : [head, UNKNOWN_HEAD, undefined];
    const alike = heads.flatMap((each) => this.#byHead.get(each) ?? []);
    const related: Earlier[] = [];
    for (const from of new Set([...namesakes, ...alike])) {
      const fingerprint = 'loadId' in from ? from.fingerprint : await from.fingerprint();
      related.push({ name: from.name, from, fingerprint, hasLikeName: namesakes.has(from) });
    }
    return related;
  }

  async #lengthsToTry(file: TrackedSource, related: readonly Earlier[]): Promise<number[]> {
    const lengths = related.flatMap(({ fingerprint }) => fingerprint.bytes ?? []);
    const old = findUnmeasured(file, related);
    if (!old) return lengths;
    return lengths.concat(
      await likelyEnds(file.source.file, old.fingerprint.records, this.#options.signal),
    );
  }

  async #skipOldRecords(
    file: TrackedSource,
    related: readonly Earlier[],
    prefixes: ReadonlyMap<string, Prefix>,
  ): Promise<void> {
    const [start] = related
      .filter(
        ({ fingerprint }) => prefixes.has(fingerprint.sha256) && fingerprint.samples?.length !== 0,
      )
      .sort(
        (a, b) =>
          b.fingerprint.records - a.fingerprint.records ||
          Number(b.name === file.name) - Number(a.name === file.name),
      );
    if (!start) return this.#refuseOldRows(file, related);
    const { sha256, records, endsWithLineEnd = true, samples } = start.fingerprint;
    if (!endsWithLineEnd && !prefixes.get(sha256)?.isBeforeLineEnd) {
      throw overlap(file, `continues the last row of ${describe(start)}, which was cut off`);
    }
    const longer = related.find(
      ({ fingerprint }) =>
        samples && fingerprint.records > records && fingerprint.samples?.[0] === samples[0],
    );
    if (longer) throw differsFurtherOn(file, longer);
    if (!isSameFile(file, start.name) && (samples?.length ?? 0) < MIN_ROWS_UNDER_OTHER_NAME) {
      throw overlap(
        file,
        `starts with the few rows of ${describe(start)}, which may or may not be chance`,
      );
    }
    file.loadedRecords = records;
    const message = `${file.name} starts with the content of ${describe(start)}, so only the records after that are added.`;
    warn(this.#options, 'FILE_GROWN', message);
  }

  /** A file that is sent again with a correction, cut off or in another order has old rows. */
  async #refuseOldRows(file: TrackedSource, related: readonly Earlier[]): Promise<void> {
    const last = related.findLast(({ name }) => isSameFile(file, name));
    const candidates = related.filter(({ hasLikeName }) => hasLikeName).toReversed();
    const withRows = await this.#withSamples(candidates, last);
    for (const group of groupBy(withRows, ({ fingerprint }) =>
      String(fingerprint.fields),
    ).values()) {
      const samples = group.flatMap(({ fingerprint }) => fingerprint.samples ?? []);
      const rows = await file.findRows({ samples, fields: group[0]?.fingerprint.fields });
      for (const earlier of group) {
        if (rows) refuseSharedRows(file, earlier, rows);
        else if (earlier.from === last?.from)
          throw overlap(
            file,
            `lacks a column of ${describe(earlier)}, so their rows can't be compared`,
          );
      }
    }
    if (last) this.#refuseUnprovenRows(file, last, withRows);
  }

  /** Those whose first rows are known. For a file of format 1 they are looked up in the raw table. */
  async #withSamples(files: readonly Earlier[], last: Earlier | undefined): Promise<Earlier[]> {
    const known: Earlier[] = [];
    for (const each of files) {
      // Under format 1 one name may have been loaded every night, and each look-up is a query.
      if (!each.fingerprint.samples && each.name === last?.name && each !== last) continue;
      const samples = each.fingerprint.samples ?? (await this.#samplesOf(each.from as LoadedFile));
      if (samples.length > 0)
        known.push({ ...each, fingerprint: { ...each.fingerprint, samples } });
    }
    return known;
  }

  /** Other rows under an old name are new, unless the name has a date or the old rows are unknown. */
  #refuseUnprovenRows(file: TrackedSource, last: Earlier, known: readonly Earlier[]): void {
    const { from } = last;
    if (!('loadId' in from) || from.report.read === 0) return;
    if (!last.fingerprint.samples && !known.some((each) => each.from === from))
      throw overlap(file, `differs from ${describe(last)}, whose rows were not kept to compare`);
    const { stamp } = identityOf(file.source.file, this.#options);
    if (dateInName(file.name) && isSamePlace(stamp, from.stamp))
      throw overlap(file, `has taken the place of ${describe(last)}, and may be its correction`);
  }
}

function refuseSharedRows(file: TrackedSource, earlier: Earlier, rows: FoundRows): void {
  const { samples = [], bytes } = earlier.fingerprint;
  const { first, found, hasCommonRows } = rows;
  // Between longer files one equal row is no sign, as each day's log may start with it.
  const isShort = Math.min(samples.length, first.length) < SAMPLE_ROWS;
  const startsAlike = isShort ? samples[0] === first[0] : haveSameStart(samples, first);
  if (startsAlike && isSameFile(file, earlier.name)) throw differsFurtherOn(file, earlier);
  // Rows that any day may have count only in their old order, or in a file of the old size.
  const hasRun = first.some((_, start) => samples.every((row, at) => row === first[start + at]));
  if (hasCommonRows && !isShort && !startsAlike && !hasRun && bytes !== file.source.file.size)
    return;
  const shared = new Set(samples.filter((sample) => found.has(sample))).size;
  if ((shared > 1 && shared * 2 > samples.length) || (!isShort && (startsAlike || hasRun)))
    throw overlap(file, `has rows of ${describe(earlier)}`);
}

/** Whether the rows come in the same order, but for two that were changed, added or removed. */
function haveSameStart(samples: readonly number[], first: readonly number[]): boolean {
  return [0, -1, 1, -2, 2].some(
    (shift) => samples.filter((row, at) => row === first[at + shift]).length >= samples.length - 2,
  );
}

/** The last version of this file, if it was loaded under format 1. */
function findUnmeasured(file: TrackedSource, related: readonly Earlier[]): Earlier | undefined {
  const last = related.findLast(({ name }) => isSameFile(file, name));
  return last?.fingerprint.bytes === undefined ? last : undefined;
}

/** All streams have one name, which says nothing about them. */
function isSameFile({ source: { file } }: TrackedSource, name: string): boolean {
  const { origin } = file;
  return (
    name === file.name &&
    (origin?.version !== undefined || origin?.location.includes('://') === true)
  );
}

function describe({ name, from }: Earlier): string {
  return 'loadId' in from ? `${name} as load ${from.loadId} appended it` : name;
}

function differsFurtherOn(file: TrackedSource, earlier: Earlier): IngestError {
  return overlap(file, `starts with the same rows as ${describe(earlier)}, but differs further on`);
}

function overlap({ name }: TrackedSource, cause: string): IngestError {
  return new IngestError(
    'FILE_OVERLAPS',
    `${name} ${cause}. Appending it could store rows twice.`,
    `To update rows by key, pass ${optionName('key')}. If the input is the whole table, pass ` +
      `${optionName('mode', 'replace')}. If all its rows are new, load that file alone with ${optionName('force', true)}. ` +
      'If it repeats or replaces the other, keep only one of them in the folder.',
    { details: { file: name } },
  );
}
