import { type RecordBatch, Table } from 'apache-arrow';
import type { Metadata } from '../../schema/metadata.ts';
import { type Row, rowsFromBatch } from '../batches/batch.ts';
import { castBatch } from '../batches/cast.ts';
import { toArrowSchema } from '../schema.ts';
import { pipeThrough } from './streams.ts';

/** A table on its way from a reader to a writer. */
export interface TableSource {
  /** Final before the first batch. Every batch matches it. */
  readonly metadata: Metadata;
  /** Can be read once. It frees everything on `return()`, and throws rather than end short. */
  readonly batches: AsyncIterable<RecordBatch>;
}

/** Frees a source that will not be read, or not to its end. */
export async function closeSource(source: Pick<TableSource, 'batches'>): Promise<void> {
  await source.batches[Symbol.asyncIterator]().return?.();
}

/** The same rows under another schema, by the rules of `castBatch`. Empty batches are left out. */
export function castSource(source: Pick<TableSource, 'batches'>, metadata: Metadata): TableSource {
  const batches = pipeThrough(source.batches, async function* (all) {
    let rows = 0;
    for await (const batch of all) {
      if (batch.numRows > 0) yield castBatch(batch, metadata, rows);
      rows += batch.numRows;
    }
  });
  return { metadata, batches };
}

/** Reads a whole source into memory. */
export async function tableFromSource({ metadata, batches }: TableSource): Promise<Table> {
  const all: RecordBatch[] = [];
  for await (const batch of batches) all.push(batch);
  return new Table(toArrowSchema(metadata), all);
}

/** Streams a source as plain objects with exact values. */
export function rowsFromSource({ metadata, batches }: TableSource): AsyncIterableIterator<Row> {
  return pipeThrough(batches, async function* (all) {
    let rows = 0;
    for await (const batch of all) {
      for (const row of rowsFromBatch(metadata, batch, rows)) yield row;
      rows += batch.numRows;
    }
  });
}
