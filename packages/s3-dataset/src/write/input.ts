import { type Column, isLakekitError, type Metadata } from '@lakekit/metadata';
import {
  castData,
  castSource,
  closeSource,
  type PreparedSource,
  peek,
  Spool,
  type TableInput,
  toTableSource,
  withRelease,
} from '@lakekit/metadata/arrow';
import type { Data, RecordBatch } from 'apache-arrow';
import type { WriteOptions } from '../options.ts';
import { BatchQueue } from './batch-queue.ts';
import { type Incoming, mayCast, type Stored } from './plan-schema.ts';
import { columnsNamed } from './splitter.ts';

export interface Input extends Incoming {
  readonly batches: AsyncIterable<RecordBatch>;
  readonly isEmpty: boolean;
}

/** Takes the first batch, to learn whether there are rows. Close the result if it is not read. */
export async function prepareInput(
  data: TableInput | PromiseLike<TableInput>,
  stored: Stored | undefined,
  { metadata, types, mode }: WriteOptions,
): Promise<Input> {
  const typed = stored?.metadata.columnNames.filter((name) => !stored.untyped.has(name));
  const known = typed && stored?.metadata.select(typed);
  const target = mode === 'overwrite' ? undefined : known;
  const given = await toTableSource(data, { metadata, types, target });
  const source = known && !target ? await keepStoredTypes(given, known) : given;
  const { first, all } = await peek(source.batches);
  return { ...source, batches: all, untyped: new Set(), isEmpty: first.done === true };
}

/**
 * An overwrite may change types, but a JavaScript number or Date does not say that it should. So an
 * inferred column keeps the stored type if all of its values fit that, which takes a pass to learn.
 */
async function keepStoredTypes(source: PreparedSource, stored: Metadata): Promise<PreparedSource> {
  const { metadata } = source;
  const isCandidate = (column: Column) =>
    source.inferred.includes(column.name) && mayKeep(metadata.requireColumn(column.name), column);
  let kept = stored.columns.filter(isCandidate);
  if (kept.length === 0) return source;
  const spool = new Spool();
  const queue = new BatchQueue(spool);
  try {
    for await (const batch of source.batches) {
      kept = kept.filter((column) => fits(batch, metadata, column));
      queue.push(batch);
      await queue.spill();
    }
  } catch (error) {
    await spool.close();
    throw error;
  }
  const types = new Map(kept.map(({ name, type }) => [name, { type }]));
  const batches = withRelease(queue.drain(), () => spool.close());
  const cast = castSource(
    { batches },
    metadata.mapColumns(({ name }) => types.get(name) ?? {}),
  );
  return { ...cast, inferred: source.inferred.filter((name) => !types.has(name)) };
}

function mayKeep({ dataType: inferred }: Column, { dataType: stored }: Column): boolean {
  // A bigint does ask for 64 bits.
  if (inferred.kind === 'int') return stored.kind === 'int' && stored.bits === 64;
  return mayCast(inferred, stored);
}

function fits(batch: RecordBatch, metadata: Metadata, { name, dataType }: Column): boolean {
  const [data] = columnsNamed(batch, metadata, [name]) as [Data];
  try {
    castData(data, metadata.requireColumn(name).dataType, dataType, { name, rowsBefore: 0 });
    return true;
  } catch (error) {
    if (isLakekitError(error)) return false;
    throw error;
  }
}

/** Frees the input of a write that ended before it got to it. */
export async function closeInput(data: unknown): Promise<void> {
  const source: unknown = await Promise.resolve(data).catch(() => undefined);
  const batches = (source as { batches?: unknown } | undefined)?.batches ?? source;
  if (Symbol.asyncIterator in Object(batches)) await closeSource({ batches: batches as never });
}
