import { batchesFromIpc } from '@lakekit/metadata/internal/columns';
import type { RecordBatch } from 'apache-arrow';
import { readEnvelope } from '../decode/envelope.ts';
import type { DecodePlan } from '../decode/plan.ts';
import { SliceDecoder } from '../decode/slices.ts';
import { UniqueKeys } from '../verify/unique-keys.ts';
import { bodyOf, type Part } from './json-parts.ts';

/** Pages share a batch up to this much JSON. */
const BATCH_BYTES = 4 * 1024 * 1024;

/** Gives the rows of parts, which must come in order and fit the plan, and checks their keys. */
export class PartDecoder {
  readonly #plan: DecodePlan;
  readonly #keys = new UniqueKeys();
  /** The pages whose rows wait in the decoder. */
  readonly #waiting: { url: string; rows: number }[] = [];
  #decoder: SliceDecoder | undefined;
  #waitingBytes = 0;
  #totalBytes = 0;

  constructor(plan: DecodePlan) {
    this.#plan = plan;
  }

  /** The batches that are full after this part. A Parquet part's own rows are not among them. */
  add(part: Part): readonly RecordBatch[] {
    const isUndecoded = part.format === 'json' && !part.batches?.length;
    const batches = isUndecoded ? this.#read(part) : this.#pass(part);
    // The ids start again with the next query.
    if (part.endsQuery && this.#waiting.length === 0) this.#decoder = undefined;
    return batches;
  }

  /** The last rows. Throws if a key came twice. */
  finish(): RecordBatch[] {
    const batches = this.#flush();
    this.#keys.verify();
    return batches;
  }

  #read(part: Part): RecordBatch[] {
    const { url, bytes } = part;
    this.#decoder ??= new SliceDecoder(this.#plan, url, part.rows);
    this.#decoder.url = url;
    const { rows } = readEnvelope(bodyOf(part), this.#decoder.records);
    if (rows > 0) this.#waiting.push({ url, rows });
    this.#waitingBytes += bytes.length;
    this.#totalBytes += bytes.length;
    // Batches double in size, so that the first rows come at once.
    const isFull = this.#waitingBytes >= Math.min(this.#totalBytes / 2, BATCH_BYTES);
    return isFull || !mayShareBatches(this.#plan) ? this.#flush() : [];
  }

  #pass(part: Part): RecordBatch[] {
    const earlier = this.#flush();
    this.#keys.add(part);
    const own = part.batches ?? (part.format === 'ipc' ? batchesFromIpc(part.bytes) : []);
    return [...earlier, ...own];
  }

  #flush(): RecordBatch[] {
    if (!this.#decoder || this.#waiting.length === 0) return [];
    const { batch, keys } = this.#decoder.flush();
    let start = 0;
    for (const { url, rows } of this.#waiting.splice(0)) {
      this.#keys.add({ url, keys: keys && [keys.subarray(start * 2, (start + rows) * 2)] });
      start += rows;
    }
    this.#waitingBytes = 0;
    return [batch];
  }
}

/** Ids are checked page by page. */
export function mayShareBatches(plan: DecodePlan): boolean {
  return plan.idField === undefined;
}
