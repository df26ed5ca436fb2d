import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { keptPositions } from '../copy/kept-fields.ts';
import type { IngestError } from '../errors.ts';
import { type PassOptions, readBytes } from '../input/file.ts';
import type { ReadOptions } from '../read/options.ts';
import type { NonRow, Rows } from '../read/rows.ts';
import type { Source } from '../read/source.ts';
import { CR, LF } from '../values/ascii.ts';
import { columnNames } from '../values/names.ts';
import { type FileEnds, OverlapSearch, SAMPLE_ROWS, VARIETY_ROWS } from './repeated-rows.ts';
import { rowChecksum } from './row-checksum.ts';

const HEAD_BYTES = 4096;
const MIN_DISTINCT_SHARE = 0.8;
/** The `head` of a file that is loaded with `columns`, which may start as any other does. */
export const UNKNOWN_HEAD = 0;

/** What the ledger keeps to know a file again, also after it has grown. This is a stored format. */
export interface Fingerprint {
  /** Of the content, after decompression. */
  readonly sha256: string;
  /** With the header. */
  readonly records: number;
  /** The rest is absent for a file that was loaded under format 1. */
  readonly bytes?: number;
  readonly endsWithLineEnd?: boolean;
  /** The checksum of its first lines, which it shares with any file that it has grown into. */
  readonly head?: number;
  /** The checksums of its first rows. */
  readonly samples?: readonly number[];
  /** The same of its last rows. */
  readonly lastSamples?: readonly number[];
  /** The columns whose values those checksums are of. Without them, they are of the rows' text. */
  readonly fields?: readonly string[] | undefined;
}

/** A file's rows, as checksums of the columns that another file was sampled by. */
export interface FoundRows {
  /** Its first rows, or all of them if it is small. */
  readonly first: readonly number[];
  /** The other file's samples that it has. */
  readonly found: ReadonlySet<number>;
  /** Whether its rows repeat so often that any file of its kind may have them. */
  readonly hasCommonRows: boolean;
}

/** A source that takes its own fingerprint while it is read, and can leave out its first records. */
export class TrackedSource {
  readonly source: Source;
  /** How many records at the start, with the header, an earlier load has brought. */
  loadedRecords = 0;
  /** Once it has been read: why it seems to have rows of another file, if it does. */
  overlap: IngestError | undefined;
  readonly #whole: Source;
  readonly #others: FileEnds | undefined;
  readonly #options: ReadOptions;
  #fingerprint: Fingerprint | undefined;
  #head: Promise<number> | undefined;
  #passes = 0;

  /** @param others The files whose rows it must not repeat. It joins them once it has been read. */
  constructor(source: Source, options: ReadOptions, others: FileEnds | undefined) {
    this.#others = others;
    this.#whole = source;
    this.#options = options;
    this.source = { ...source, rows: (pass) => this.#newRows(pass) };
  }

  get name(): string {
    return this.source.file.name;
  }

  /** It reads the file, unless a load has done so. */
  async fingerprint(): Promise<Fingerprint> {
    if (!this.#fingerprint) for await (const _ of this.#measure({ signal: this.#options.signal }));
    return this.#fingerprint as Fingerprint;
  }

  head(): Promise<number> {
    // The checksum of a few short values would give away one that is to be stored nowhere.
    this.#head ??= this.#options.columns
      ? Promise.resolve(UNKNOWN_HEAD)
      : checksumOfHead(this.#whole);
    return this.#head;
  }

  /** Looks for another file's samples. It gives nothing if it lacks one of the sampled columns. */
  async findRows({
    samples,
    fields,
  }: Pick<Fingerprint, 'samples' | 'fields'>): Promise<FoundRows | undefined> {
    const positions = this.#fieldNames() ? this.#positionsOf(fields) : this.#sampledPositions();
    if (fields && !this.#positionsOf(fields)) return undefined;
    const wanted = new Set(samples);
    const found = new Set<number>();
    const first: number[] = [];
    for await (const rows of this.#whole.rows({ signal: this.#options.signal })) {
      for (const sum of checksumsOf(rows, rows.data.subarray(0, rows.count), positions)) {
        if (first.length < VARIETY_ROWS) first.push(sum);
        if (wanted.has(sum)) found.add(sum);
      }
    }
    return { first, found, hasCommonRows: new Set(first).size < first.length * MIN_DISTINCT_SHARE };
  }

  async *#newRows(pass: PassOptions): AsyncGenerator<Rows> {
    const isFirst = this.#passes++ === 0 && !this.#fingerprint;
    let left = this.loadedRecords;
    for await (const rows of isFirst ? this.#measure(pass) : this.#whole.rows(pass)) {
      const { count } = rows.records;
      if (left <= count) yield left > 0 ? withoutFirst(rows, left) : rows;
      left = Math.max(left - count, 0);
    }
  }

  async *#measure(pass: PassOptions): AsyncGenerator<Rows> {
    const hash = createHash('sha256');
    const samples: number[] = [];
    let lastSamples: number[] = [];
    let bytes = 0;
    let records = 0;
    let lastByte: number | undefined;
    const update = (chunk: Buffer) => {
      bytes += chunk.length;
      // UTF-16 puts a zero after each ASCII character.
      lastByte = chunk.at(-1) || chunk.at(-2) || lastByte;
      return hash.update(chunk);
    };
    // A file that has grown is not searched, as only its new records are added.
    const others = this.loadedRecords === 0 ? this.#others : undefined;
    const search = others?.files ? new OverlapSearch(others) : undefined;
    const positionsInOthers = this.#positionsOf(others?.fields);
    for await (const rows of this.#whole.rows({ ...pass, hash: { update } })) {
      search?.scan(rows, positionsInOthers ?? this.#sampledPositions());
      records += rows.records.count;
      const data = rows.data.subarray(0, rows.count);
      const checksums = (some: typeof data) => checksumsOf(rows, some, this.#sampledPositions());
      if (samples.length < SAMPLE_ROWS)
        samples.push(...checksums(data.subarray(0, SAMPLE_ROWS - samples.length)));
      lastSamples = [...lastSamples, ...checksums(data.subarray(-SAMPLE_ROWS))].slice(-SAMPLE_ROWS);
      yield rows;
    }
    const endsWithLineEnd = lastByte === LF || lastByte === CR;
    const head = await this.head();
    const names = this.#fieldNames();
    this.#fingerprint = {
      sha256: hash.digest('hex'),
      records,
      bytes,
      endsWithLineEnd,
      head,
      samples,
      lastSamples,
      fields: names && this.#sampledPositions()?.map((position) => names[position] as string),
    };
    this.overlap = search?.findOverlap(this.name);
    this.#others?.add(this.name, this.#fingerprint);
  }

  /** Where it has the columns that another file was sampled by, if it has them all. */
  #positionsOf(fields: Fingerprint['fields']): number[] | undefined {
    if (!fields) return undefined;
    const names = this.#fieldNames();
    const positions = fields.map((name) => names?.indexOf(name) ?? -1);
    return positions.includes(-1) ? undefined : positions;
  }

  /** Only a delimited file has the same fields in every row. */
  #fieldNames(): string[] | undefined {
    const { format, headers } = this.#whole;
    return format === 'csv' ? columnNames(headers.map((header) => header ?? '')) : undefined;
  }

  #sampledPositions(): number[] | undefined {
    const { format, headers } = this.#whole;
    const kept = keptPositions(this.#whole, this.#options.columns);
    return kept ?? (format === 'csv' ? [...headers.keys()] : undefined);
  }
}

function checksumsOf({ records }: Rows, data: Rows['data'], positions: number[] | undefined) {
  return Array.from(data, (record) => rowChecksum(records, record, positions));
}

/** Like a header, the records that are left out are neither counted nor kept. */
function withoutFirst(rows: Rows, count: number): Rows {
  const data = rows.data.subarray(0, rows.count).filter((record) => record >= count);
  const leftOut = Array.from(
    { length: count },
    (_, record): NonRow => ({ record, role: 'header' }),
  );
  const nonRows = [...leftOut, ...rows.nonRows.filter(({ record }) => record >= count)];
  return { ...rows, data, count: data.length, nonRows };
}

/** Of the line of the header and the line after it, without the last line end. */
async function checksumOfHead({ file, layout }: Source): Promise<number> {
  for await (const chunk of readBytes(file, {})) {
    const lines = chunk.toString('latin1', 0, HEAD_BYTES).split(/[\r\n]+/, layout ? 2 : 1);
    return crc32(lines.join('\n'));
  }
  return 0;
}
