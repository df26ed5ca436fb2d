import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { RunOptions } from '@lakekit/metadata';
import { excerpt, IngestError, refuseTooWide, show, showAll } from '../errors.ts';
import { badRecord, type Rejects } from '../load/rejects.ts';
import { passOver } from '../read/file.ts';
import { isTotalLabel } from '../read/footer.ts';
import { findJoinedRows } from '../read/joined-rows.ts';
import type { Rows, SkipReason } from '../read/rows.ts';
import type { Source, SourceFormat } from '../read/source.ts';
import { columnNames } from './names.ts';
import { Profile } from './profile.ts';

const MIN_PATIENCE = 100;
const MAX_SKIPPED_RANGES = 1000;
/** After this many line breaks in values, they are usual in the file and no sign of stray quotes. */
const USUAL_BREAKS = 1000;

/** A column of the input. */
export interface Field {
  readonly name: string;
  /** As the input spells it. Empty if it has none. */
  readonly header: string;
  readonly profile: Profile;
  /** The SQL type that the input's format gives it. */
  readonly statedType: string | undefined;
}

export interface SkippedLines {
  readonly from: number;
  readonly to: number;
  readonly reason: SkipReason;
  /** The start of the first of them. */
  readonly text: string;
}

export interface SurveyedFile {
  readonly source: Source;
  /** Where each field is in this file's records. */
  readonly positions: ReadonlyMap<Profile, number>;
  /** SHA-256 of the content, after decompression. */
  readonly hash: string;
  /** All records but the header, and those of them that are skipped. */
  readonly read: number;
  readonly skipped: number;
  readonly skippedLines: readonly SkippedLines[];
  /** Added to a line, it gives a number that is unique in the load and rises in file order. */
  readonly lineOffset: number;
  readonly lastLine: number;
  /** The line of a last row that is labelled as a total. */
  readonly totalLine: number | undefined;
  /** The first record whose quoted lines would each pass for a row. */
  readonly joinedLine: number | undefined;
}

/** What one pass over the whole input has found. */
export interface Survey {
  readonly format: SourceFormat;
  readonly files: readonly SurveyedFile[];
  readonly fields: readonly Field[];
}

interface Slot {
  readonly header: string;
  readonly profile: Profile;
}

/** Throws as soon as there are more broken records than `rejects` allows. */
export async function surveySources(
  sources: readonly Source[],
  rejects: Rejects,
  options: RunOptions & { readonly columns?: readonly string[] | undefined },
): Promise<Survey> {
  const [first] = sources as [Source];
  if (!options.columns) refuseTooWide(first.headers.findLastIndex((header) => header !== '') + 1);
  const slots = new Slots(Math.max(MIN_PATIENCE, rejects.max));
  const pass = passOver(
    sources.map(({ file }) => file),
    'reading',
    options,
  );
  const files: SurveyedFile[] = [];
  for (const source of sources) {
    refuseOtherColumns(first, source);
    const previous = files.at(-1);
    const tally = new Tally(source, previous ? previous.lineOffset + previous.lastLine : 0);
    const hash = createHash('sha256');
    let positions = slots.positionsIn(source);
    for await (const rows of source.rows({ ...pass, hash })) {
      if (source.format === 'jsonl') positions = slots.positionsIn(source);
      tally.add(rows, rejects);
      for (const [profile, position] of positions) profile.addColumn(rows, position);
    }
    files.push({ ...tally, positions, hash: hash.digest('hex') });
  }
  return { format: first.format, files, fields: slots.toFields(files.at(-1) as SurveyedFile) };
}

/** The columns of all the files. */
class Slots {
  readonly #slots = new Map<string, Slot>();
  readonly #patience: number;

  constructor(patience: number) {
    this.#patience = patience;
  }

  positionsIn(source: Source): Map<Profile, number> {
    const keys = source.format === 'csv' ? namesOf(source) : source.headers;
    const positions = new Map<Profile, number>();
    for (const [position, key] of keys.entries()) {
      if (key === null) continue;
      const header = source.headers[position] ?? '';
      const slot = this.#slots.get(key) ?? { header, profile: new Profile(this.#patience) };
      this.#slots.set(key, slot);
      positions.set(slot.profile, position);
    }
    return positions;
  }

  toFields({ source, positions }: SurveyedFile): Field[] {
    const slots = [...this.#slots.values()];
    const names = columnNames(slots.map(({ header }) => header));
    const fields = slots.map((slot, at) => ({
      ...slot,
      name: names[at] as string,
      statedType: source.typeOf?.(positions.get(slot.profile) as number),
    }));
    // A delimiter at the end of each line makes a column with no name and no values.
    const isReal = ({ header, profile }: Field) => header !== '' || profile.longest > 0;
    return source.layout?.header ? fields.slice(0, fields.findLastIndex(isReal) + 1) : fields;
  }
}

function namesOf(source: Source): string[] {
  return columnNames(source.headers.map((header) => header ?? ''));
}

function refuseOtherColumns(first: Source, other: Source): void {
  if (first.format !== 'csv' || isDeepStrictEqual(first.headers, other.headers)) return;
  const named = (source: Source) =>
    namesOf(source).filter((_, at) => source.headers[at] !== '' || !source.layout?.header);
  const [ours, theirs] = [new Set(named(first)), new Set(named(other))];
  const odd = [...ours, ...theirs].filter((name) => !ours.has(name) || !theirs.has(name));
  if (odd.length === 0) return;
  throw new IngestError(
    'HEADER_MISMATCH',
    `Only one of ${show(first.file.name)} and ${show(other.file.name)} has ${showAll(odd)}.`,
    'Load files with different columns one by one.',
    { details: { file: other.file.name } },
  );
}

/** Counts the records of one file. */
class Tally {
  readonly source: Source;
  readonly lineOffset: number;
  readonly skippedLines: SkippedLines[] = [];
  read = 0;
  skipped = 0;
  lastLine = 0;
  totalLine: number | undefined = undefined;
  joinedLine: number | undefined = undefined;

  constructor(source: Source, lineOffset: number) {
    this.source = source;
    this.lineOffset = lineOffset;
  }

  add(rows: Rows, rejects: Rejects): void {
    const { records } = rows;
    const hasFewBreaks = this.lastLine - this.read < USUAL_BREAKS;
    this.read += records.count;
    if (records.count > 0) this.lastLine = records.lineOf(records.count - 1);
    for (const aside of rows.asides) {
      if (aside.role === 'header') this.read--;
      else if (aside.role === 'bad') rejects.add(badRecord(this, rows, aside));
      else this.#skip(records.lineOf(aside.record), aside.reason, records.textOf(aside.record));
    }
    const last = rows.data[rows.count - 1];
    const { layout } = this.source;
    if (last === undefined || !layout) return;
    if (hasFewBreaks) this.joinedLine ??= findJoinedRows(records, layout);
    this.totalLine = isTotalLabel(records.cell(last, 0)) ? records.lineOf(last) : undefined;
  }

  #skip(line: number, reason: SkipReason, text: string): void {
    this.skipped++;
    const ranges = this.skippedLines;
    const last = ranges.at(-1);
    if (last?.reason === reason && last.to === line - 1) {
      ranges[ranges.length - 1] = { ...last, to: line };
    } else if (ranges.length < MAX_SKIPPED_RANGES || reason === 'footer') {
      ranges.push({ from: line, to: line, reason, text: excerpt(text) });
    }
  }
}
