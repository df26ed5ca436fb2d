import { concatBatches } from '@lakekit/metadata/arrow';
import { batchesToIpc, usedBytes } from '@lakekit/metadata/internal/columns';
import { awaitedLater } from '@lakekit/metadata/internal/runtime';
import { type Compression, joinPieces } from '@lakekit/metadata/parquet';
import type { RecordBatch } from 'apache-arrow';
import { type DecodePlan, metadataOfPlan } from '../decode/plan.ts';
import { PartDecoder } from '../read/batches.ts';
import { decodedPages } from '../read/decoded-pages.ts';
import type { Part, Parts } from '../read/json-parts.ts';
import type { Start } from '../read/pages.ts';
import type { Session } from './session.ts';

/** A page below both sizes would make too small a row group by itself. */
const GROUP_ROWS = 5000;
const GROUP_BYTES = 2 * 1024 * 1024;
/** Small pages are encoded together up to this size, which makes one row group. */
const BUNDLE_BYTES = 4 * 1024 * 1024;

export interface Encoding {
  readonly plan: DecodePlan;
  readonly compression?: Compression | undefined;
}

/** Encodes each large page as Parquet. Small ones later share a row group. */
export async function* keptParts(
  session: Session,
  start: Start,
  { plan, compression }: Encoding,
): AsyncGenerator<Part> {
  const encode = (batch: RecordBatch) =>
    awaitedLater(session.encoder.encode(metadataOfPlan(plan), [batch], { compression }));
  const keep = (batch: RecordBatch) =>
    batch.numRows < GROUP_ROWS && usedBytes(batch.data) < GROUP_BYTES ? batch : encode(batch);
  const pages = decodedPages(session.client, start, plan, keep);
  for await (const { slices, size, properties, json, ...summary } of pages) {
    const small = slices.filter((slice): slice is RecordBatch => !(slice instanceof Promise));
    if (small.length < slices.length) {
      const pieces = slices.map((slice) => (slice instanceof Promise ? slice : encode(slice)));
      yield { ...summary, format: 'parquet', bytes: joinPieces(await Promise.all(pieces)) };
    } else if (json) {
      yield { ...summary, format: 'json', bytes: json, batches: small };
    } else {
      yield { ...summary, format: 'ipc', bytes: batchesToIpc(small), batches: small };
    }
  }
}

/** Parquet files that hold the parts' rows in order. There is at least one. */
export async function* piecesOf(
  session: Session,
  parts: Parts,
  { plan, compression }: Encoding,
): AsyncGenerator<Uint8Array> {
  const { encoder } = session;
  const pending: Promise<Uint8Array>[] = [];
  for await (const bundle of bundlesOf(parts, plan)) {
    session.client.signal.throwIfAborted();
    if (bundle instanceof Uint8Array) {
      yield* pending.splice(0);
      yield bundle;
    } else {
      // The encoder checks each batch against the schema, so one costs less than hundreds.
      const batches = bundle.length > 0 ? [concatBatches(bundle)] : [];
      pending.push(awaitedLater(encoder.encode(metadataOfPlan(plan), batches, { compression })));
      if (pending.length >= encoder.capacity) yield* pending.splice(0, 1);
    }
  }
  yield* pending;
}

/** Each Parquet part by itself, and the batches of the others in runs. */
async function* bundlesOf(
  parts: Parts,
  plan: DecodePlan,
): AsyncGenerator<Uint8Array | RecordBatch[]> {
  const decoder = new PartDecoder(plan);
  const bundle: RecordBatch[] = [];
  let bytes = 0;
  let isEmpty = true;
  for await (const part of parts) {
    const isParquet = part.format === 'parquet';
    for (const batch of decoder.add(part)) {
      bundle.push(batch);
      bytes += usedBytes(batch.data);
    }
    if (!isParquet && bytes < BUNDLE_BYTES) continue;
    if (bundle.length > 0) yield bundle.splice(0);
    if (isParquet) yield part.bytes;
    bytes = 0;
    isEmpty = false;
  }
  bundle.push(...decoder.finish());
  if (bundle.length > 0 || isEmpty) yield bundle;
}
