import { usedBytes } from '@lakekit/metadata/internal/columns';
import type { ByteRange } from '@lakekit/metadata/parquet';
import type { RecordBatch } from 'apache-arrow';
import { blankLink, type Envelope, type Page } from './envelope.ts';
import { PageStream } from './page-stream.ts';
import type { DecodePlan } from './plan.ts';
import { type IdRange, SliceDecoder } from './slices.ts';

/** A slice ends at this much JSON, keys aside, so that a huge page need not be held whole. */
const SLICE_BYTES = 10 * 1024 * 1024;

/** What is known of a page besides its rows. */
export interface PageSummary {
  readonly url: string;
  readonly next?: string | undefined;
  readonly rows: number;
  /** A digest of the first row's text, by which a page that comes again is known. */
  readonly firstRow?: string | undefined;
  readonly lastRow?: string | undefined;
  readonly deltaLink?: string | undefined;
  readonly hasMore?: boolean | undefined;
  /** It is the last page of one query, and `next` starts another. */
  readonly endsQuery?: boolean | undefined;
  /** The hashes of its rows' keys, slice by slice, if the plan has a `uniqueKey`. */
  readonly keys?: readonly Int32Array[] | undefined;
  readonly count?: number | undefined;
  /** The first and last value of the plan's `idField`. */
  readonly ids?: IdRange | undefined;
}

export function summaryOf(url: string, envelope: Envelope): PageSummary {
  const { next, count, rows, firstRow, lastRow, deltaLink, hasMore } = envelope;
  return { url, next, count, rows, firstRow, lastRow, deltaLink, hasMore };
}

/** A page, with its rows in one slice or more. With no slice, any rows are still in `json`. */
export interface Decoded<Slice = RecordBatch> extends PageSummary {
  readonly slices: readonly Slice[];
  /** The bytes of memory that it takes. */
  readonly size: number;
  /** The fields that at least one row had. */
  readonly properties: readonly string[];
  /** The page itself with its links emptied, if it was too small to be drained. */
  readonly json: Uint8Array | undefined;
}

export interface Decoding<Slice> {
  /** How many rows the page is likely to hold. */
  readonly rows?: number | undefined;
  /** Is given each slice as soon as it is full, when the page may still turn out to be broken. */
  readonly keep: (batch: RecordBatch) => Slice;
}

/** Turns one page into batches. `drain` may be given its bytes as they come. */
export class PageDecoder<Slice> {
  readonly #url: string;
  readonly #keep: Decoding<Slice>['keep'];
  readonly #decoder: SliceDecoder;
  readonly #stream: PageStream;
  readonly #keyBytes: number;
  readonly #slices: Slice[] = [];
  readonly #keys: Int32Array[] = [];
  #size = 0;
  #isDrained = false;
  /** The JSON of the rows that are in no slice yet. */
  #jsonBytes = 0;

  constructor(plan: DecodePlan, page: Page, { rows, keep }: Decoding<Slice>) {
    this.#url = page.url;
    this.#keep = keep;
    this.#decoder = new SliceDecoder(plan, page.url, rows);
    this.#stream = new PageStream(page, this.#decoder.records);
    this.#keyBytes = plan.layout.fields.reduce((sum, { name }) => sum + `,"${name}":`.length, 0);
  }

  drain(bytes: Buffer): ByteRange | undefined {
    const range = this.#stream.drain(bytes);
    this.#isDrained ||= range !== undefined;
    if (range) this.#jsonBytes += range.end - range.start;
    const valueBytes = this.#jsonBytes - this.#decoder.records.length * this.#keyBytes;
    if (valueBytes >= SLICE_BYTES) this.#endSlice();
    return range;
  }

  /** Takes all of the page that `drain` has left. */
  finish(body: Uint8Array): Decoded<Slice> {
    const envelope = this.#stream.finish(body);
    for (const range of envelope.linkRanges) blankLink(body, range);
    const json = this.#isDrained ? undefined : body;
    if (this.#decoder.records.length > 0) this.#endSlice();
    const size = this.#size + (json?.length ?? 0);
    const { records, ids } = this.#decoder;
    const rows = { slices: this.#slices, size, properties: records.seenColumns };
    return { ...summaryOf(this.#url, envelope), ...rows, json, ids, keys: this.#keys };
  }

  #endSlice(): void {
    const { batch, keys } = this.#decoder.flush();
    if (keys) this.#keys.push(keys);
    this.#size += usedBytes(batch.data);
    this.#jsonBytes = 0;
    this.#slices.push(this.#keep(batch));
  }
}
