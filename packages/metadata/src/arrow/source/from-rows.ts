import type { RecordBatch } from 'apache-arrow';
import { MetadataError } from '../../errors.ts';
import { Metadata } from '../../schema/metadata.ts';
import type { DataType, StructField } from '../../types/data-type.ts';
import { printType } from '../../types/print-type.ts';
import { batchFromColumns, batchFromRows, columnsOf, rowType } from '../batches/batch.ts';
import { castBatch } from '../batches/cast.ts';
import { batchesFromIpc, batchesToIpc } from '../batches/ipc.ts';
import { RowInference } from './infer.ts';
import { Spool, type SpoolEntry } from './spool.ts';
import { pipeThrough, withRelease } from './streams.ts';
import type { TableSource } from './table-source.ts';

type Rows = readonly unknown[] | AsyncIterable<unknown>;

const BATCH_ROWS = 32_768;
/** The first batch is small, and tells how many rows the later ones can take within BATCH_BYTES. */
const FIRST_BATCH_ROWS = 256;
const BATCH_BYTES = 8 * 1024 * 1024;
const PLACEHOLDER = '\0row';

/** Cuts rows into batches of about `BATCH_BYTES`, with `convert` making each. */
async function* convertInChunks(
  rows: Rows,
  convert: (chunk: readonly unknown[], rowsBefore: number) => RecordBatch,
): AsyncIterable<RecordBatch> {
  let done = 0;
  let limit = FIRST_BATCH_ROWS;
  const flush = (chunk: readonly unknown[]) => {
    const batch = convert(chunk, done);
    const fitting = Math.ceil((chunk.length * BATCH_BYTES) / (batch.data.byteLength + 1));
    limit = Math.min(fitting, BATCH_ROWS);
    done += chunk.length;
    return batch;
  };
  if (Array.isArray(rows)) {
    while (done < rows.length) yield flush(rows.slice(done, done + limit));
    return;
  }
  let chunk: unknown[] = [];
  for await (const row of rows) {
    // A generator may fill and yield the same object again and again.
    if (chunk.push(isPlain(row) ? { ...row } : row) < limit) continue;
    yield flush(chunk);
    chunk = [];
  }
  if (chunk.length > 0) yield flush(chunk);
}

function isPlain(row: unknown): row is object {
  return typeof row === 'object' && row?.constructor === Object;
}

export function sourceFromRows(rows: Rows, metadata: Metadata): TableSource {
  const toBatches = (all: Rows) =>
    convertInChunks(all, (chunk, rowsBefore) => batchFromRows(metadata, chunk, rowsBefore));
  if (Symbol.asyncIterator in rows) return { metadata, batches: pipeThrough(rows, toBatches) };
  return { metadata, batches: toBatches(rows) };
}

/** Looks at every row first. Rows that can be read only once are spooled meanwhile. */
export async function inferSource(
  rows: Rows,
  given: ReadonlyMap<string, DataType>,
): Promise<TableSource> {
  const inference = new RowInference(given);
  if (Symbol.asyncIterator in rows) return spoolRows(rows, inference);
  inference.observe(rows);
  return sourceFromRows(rows, schemaOf(inference.columns, rows.length));
}

async function spoolRows(
  rows: AsyncIterable<unknown>,
  inference: RowInference,
): Promise<TableSource> {
  const spool = new Spool();
  const entries: SpoolEntry[] = [];
  let count = 0;
  const drafts = convertInChunks(rows, (chunk, rowsBefore) => {
    inference.observe(chunk);
    count += chunk.length;
    return batchFromRows(draftSchemaOf(inference.columns), chunk, rowsBefore);
  });
  try {
    for await (const batch of drafts) entries.push(await spool.write(batchesToIpc([batch])));
    const metadata = schemaOf(inference.columns, count);
    const batches = withRelease(replay(spool, entries, metadata), () => spool.close());
    return { metadata, batches };
  } catch (error) {
    await spool.close();
    throw error;
  }
}

async function* replay(
  spool: Spool,
  entries: readonly SpoolEntry[],
  metadata: Metadata,
): AsyncIterable<RecordBatch> {
  const padded = draftSchemaOf(rowType(metadata).fields);
  let rows = 0;
  for (const entry of entries) {
    for (const draft of batchesFromIpc(await spool.read(entry))) {
      const batch = castBatch(draft, padded, rows);
      yield batchFromColumns(metadata, columnsOf(batch).slice(0, -1));
      rows += batch.numRows;
    }
  }
}

/** A batch needs a column to have a length, and the rows so far may all have been `{}`. */
function draftSchemaOf(columns: readonly StructField[]): Metadata {
  return schemaOf([...columns, { name: PLACEHOLDER, type: { kind: 'null' } }], 0);
}

function schemaOf(columns: readonly StructField[], rows: number): Metadata {
  if (columns.length === 0 && rows > 0) {
    const remedy = 'Pass objects that have a key for each column.';
    throw new MetadataError('INPUT_INVALID', 'The rows have no keys.', remedy);
  }
  const dicts = columns.map(({ name, type }) => ({ name, type: printType(type) }));
  return Metadata.from({ columns: dicts });
}
