import type { MetadataLike, RowOf } from '@lakekit/metadata';
import { type Row, type TableSource, tableFromSource } from '@lakekit/metadata/arrow';
import { rowsFromBatch } from '@lakekit/metadata/internal/columns';
import { checkOptions, sumOf } from '@lakekit/metadata/internal/runtime';
import { withNotes } from '@lakekit/metadata/internal/schema';
import type { RecordBatch, Table } from 'apache-arrow';
import { parquetPool, preloadCodec } from '../codec/codec.ts';
import { areFewBytes } from '../format/footers.ts';
import { concurrencyOf, type ReadOptions, readShape } from '../options.ts';
import { arrowBytesOf, inPartitionOrder, scanFiles } from '../rows/scan.ts';
import { isInWriteOrder, notesOf } from '../rows/scan-notes.ts';
import type { DatasetUrl } from '../store/open.ts';
import { select } from './select.ts';

/** A read with a limit is likely to stop early, so it fetches little ahead. */
const LIMITED_AHEAD = 4;
/** A caller that takes the whole result has shown that there is more room. */
const WHOLE_AHEAD_BYTES = 128 * 1024 * 1024;

export interface DatasetScan extends TableSource {
  /** What `ifVersion` takes. A single file has none. */
  readonly version: string | undefined;
}

/** Streams a dataset, or one Parquet file, as it stands now. */
export async function scanDataset(url: DatasetUrl, given?: ReadOptions): Promise<DatasetScan> {
  return startScan(url, checkOptions(readShape, given, 'scanDataset'));
}

async function startScan(
  url: DatasetUrl,
  options: ReadOptions,
  aheadBytes?: number,
): Promise<DatasetScan> {
  const { columns, limit, signal } = options;
  const isNarrow = columns !== undefined || limit !== undefined;
  const { snapshot, schema, files, predicates } = await select(
    url,
    options,
    !isNarrow && !options.where,
    () => preloadCodec(url, options),
  );
  const { metadata } = schema;
  const chosen = columns && metadata.columns.length > 0 ? metadata.select(columns) : metadata;
  const ordered = inPartitionOrder(files);
  const order = isInWriteOrder(ordered, files) ? {} : { isUnordered: true };
  const output = withNotes(chosen, { ...notesOf(snapshot, schema), ...order });
  const wantsAll = !isNarrow && (predicates.length === 0 || areFewBytes(files));
  const codec = parquetPool.startJob(options);
  const share = output.columns.length / metadata.columns.length;
  // A limit or a filter may leave little to decode.
  if (limit === undefined && predicates.length === 0)
    codec.expect(sumOf(files, arrowBytesOf) * share, files.length);
  const ahead = Math.min(concurrencyOf(options), limit === undefined ? Infinity : LIMITED_AHEAD);
  const scan = { snapshot, signal, codec, output, predicates, wantsAll, ahead, aheadBytes };
  const all = scanFiles(scan, ordered);
  return { metadata: output, batches: upToLimit(all, options), version: snapshot.version };
}

async function* upToLimit(
  batches: AsyncIterable<RecordBatch>,
  { limit = Infinity, onProgress }: ReadOptions,
): AsyncIterable<RecordBatch> {
  if (limit === 0) return;
  let done = 0;
  for await (const batch of batches) {
    const rows = Math.min(batch.numRows, limit - done);
    done += rows;
    onProgress?.({ phase: 'reading', done, unit: 'rows' });
    yield rows === batch.numRows ? batch : batch.slice(0, rows);
    if (done === limit) return;
  }
}

/** Reads a dataset, or one Parquet file, into an Arrow table. */
export async function readDataset(url: DatasetUrl, given?: ReadOptions): Promise<Table> {
  const options = checkOptions(readShape, given, 'readDataset');
  return tableFromSource(await startScan(url, options, WHOLE_AHEAD_BYTES));
}

/** Options under which each row has just the columns and types of `metadata`. */
type WholeRowOptions<Schema> = ReadOptions & {
  readonly metadata: Schema;
  readonly columns?: undefined;
  readonly types?: undefined;
};

/** Reads a dataset, or one Parquet file, into plain objects that have the types of a literal schema. */
export function readRows<Schema extends MetadataLike>(
  url: DatasetUrl,
  options: WholeRowOptions<Schema>,
): Promise<RowOf<Schema>[]>;
/** Reads a dataset, or one Parquet file, into plain objects with exact values. */
export function readRows(url: DatasetUrl, options?: ReadOptions): Promise<Row[]>;
export async function readRows(url: DatasetUrl, given?: ReadOptions): Promise<Row[]> {
  const options = checkOptions(readShape, given, 'readRows');
  const { metadata, batches } = await startScan(url, options, WHOLE_AHEAD_BYTES);
  const rows: Row[] = [];
  for await (const batch of batches) {
    for (const row of rowsFromBatch(metadata, batch, rows.length)) rows.push(row);
  }
  return rows;
}
