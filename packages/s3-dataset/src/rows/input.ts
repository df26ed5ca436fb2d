import {
  type Column,
  type DataType,
  Metadata,
  MetadataError,
  type MetadataLike,
} from '@lakekit/metadata';
import {
  castSource,
  closeSource,
  fromArrowSchema,
  type PreparedSource,
  type TableInput,
  toTableSource,
} from '@lakekit/metadata/arrow';
import { peek, pipeThrough, usedBytes, withRelease } from '@lakekit/metadata/internal/columns';
import { didYouMean, sumOf, unlessAborted } from '@lakekit/metadata/internal/runtime';
import { childTypes, readNotes, withoutNotes } from '@lakekit/metadata/internal/schema';
import type { RecordBatch, Schema } from 'apache-arrow';
import { spelledAs, withStoredTimestamps } from '../format/match-schemas.ts';
import type { TableSchema } from '../format/table-schema.ts';
import type { WriteOptions } from '../options.ts';
import { allNullable, selectColumns } from './batches.ts';
import { renameBatch } from './convert.ts';
import type { Incoming } from './incoming.ts';
import { keepStoredTypes } from './overwrite-types.ts';
import { deletionColumns, feedSettings } from './plan-key.ts';
import { type ScanNotes, withoutIdentity } from './scan-notes.ts';

export interface Input extends Incoming {
  /** They match `columns`, which are those of `metadata` that the rows have. */
  readonly batches: AsyncIterable<RecordBatch>;
  readonly columns: Metadata;
  readonly isEmpty: boolean;
  /** Whether the caller holds all of it, as an array or an Arrow table. */
  readonly isInMemory: boolean;
}

type Taken = PreparedSource & { readonly whole?: Metadata };

/** Takes the first batch, to learn whether there are rows. Close the result if it is not read. */
export async function prepareInput(
  pending: TableInput | PromiseLike<TableInput>,
  stored: TableSchema | undefined,
  options: WriteOptions,
): Promise<Input> {
  const data = await pending;
  const given = await take(data, stored, options);
  const notes = readNotes(
    options.metadata ? (ownSchemaOf(data) ?? given.metadata) : given.metadata,
  );
  const taken = options.mode === 'upsert' ? withoutAbsent(given, notes) : given;
  const respell = (metadata: Metadata) =>
    stored && options.metadata ? spelledAs(metadata, stored.metadata) : metadata;
  const columns = respell(taken.metadata);
  const metadata = inputSchema(respell(taken.whole ?? taken.metadata), notes, options);
  const batches = columns === taken.metadata ? taken.batches : renamed(taken.batches, columns);
  const { first, all } = await peek(untilAborted(batches, options.signal));
  return {
    metadata,
    columns,
    batches: all,
    inferred: taken.inferred,
    absent: metadata.columnNames.filter((name) => !columns.getColumn(name)),
    notes,
    isEmpty: first.done === true,
    isInMemory: Array.isArray(batchesOf(data)),
  };
}

/** The schema of an input, less what a scan adds to it and what only its source may be called. */
export function inputSchema(
  metadata: Metadata,
  { place }: ScanNotes,
  options: WriteOptions,
): Metadata {
  return withoutNotes(
    place === undefined || options.metadata ? metadata : withoutIdentity(metadata),
  );
}

async function take(
  data: TableInput,
  stored: TableSchema | undefined,
  options: WriteOptions,
): Promise<Taken> {
  const { types, mode, signal } = options;
  const declared =
    options.metadata &&
    withStoredTimestamps(Metadata.from(options.metadata), stored ? [stored.metadata] : []);
  const tested = deletionColumns(feedSettings(stored, options));
  if (declared && (mode === 'upsert' || tested.length > 0))
    return takePartial(data, declared, tested, options);
  const known = stored && knownTypes(stored, options);
  const target = mode === 'overwrite' ? undefined : known;
  const source = await toTableSource(data, { metadata: declared, types, target, signal });
  return known && !target
    ? keepStoredTypes({ ...source, batches: untilAborted(source.batches, signal) }, known)
    : source;
}

/** The nulls that a scan gives for a column which its input lacks must not replace stored values. */
function withoutAbsent(taken: Taken, { absent = [] }: ScanNotes): Taken {
  if (absent.length === 0) return taken;
  const all = taken.metadata;
  const metadata = all.select(all.columnNames.filter((name) => !absent.includes(name)));
  const batches = pipeThrough(taken.batches, async function* (batches) {
    for await (const batch of batches) yield selectColumns(batch, all, metadata);
  });
  return { ...taken, metadata, batches, whole: taken.whole ?? all };
}

/** The stored types that plain objects take. With `evolve`, their values may ask for more. */
function knownTypes(
  { metadata, untyped, settings }: TableSchema,
  { evolve, mode }: WriteOptions,
): Metadata {
  const mayGrow = ({ name, dataType }: Column) =>
    settings.blank?.includes(name) ||
    (mode !== 'overwrite' && holds(dataType, 'struct') && !holds(dataType, 'map'));
  const isKnown = (column: Column) =>
    column.type !== 'null' && !untyped.has(column.name) && !(evolve && mayGrow(column));
  return metadata.select(metadata.columns.filter(isKnown).map(({ name }) => name));
}

function holds(type: DataType, kind: DataType['kind']): boolean {
  return type.kind === kind || childTypes(type).some((child) => holds(child, kind));
}

/**
 * Takes changes to a table of a given schema. They may lack some of its columns, which must not
 * turn into nulls, and may have more: those that `deletedWhen` tests.
 */
async function takePartial(
  data: TableInput,
  declared: Metadata,
  tested: readonly string[],
  { types = {}, signal }: WriteOptions,
): Promise<Taken> {
  const typed = declared.mapColumns(({ name }) =>
    Object.hasOwn(types, name) ? { type: types[name] } : {},
  );
  const extraTypes = Object.fromEntries(
    Object.entries(types).filter(([name]) => !declared.getColumn(name)),
  );
  const source = await toTableSource(data, { types: extraTypes, target: typed, signal });
  const extra = source.metadata.columns.filter(({ name }) => !typed.getColumn(name));
  const stranger = extra.find(({ name }) => !tested.includes(name))?.name;
  if (stranger !== undefined) {
    await closeSource(source);
    const problem = `The data has a column "${stranger}" that the schema lacks.${didYouMean(stranger, typed.columnNames)}`;
    throw new MetadataError('SCHEMA_MISMATCH', problem, 'Make the two agree.', {
      details: { column: stranger },
    });
  }
  const whole = extra.reduce(
    (metadata, { name, type }) => metadata.addColumn({ name, type }),
    typed,
  );
  const names =
    source.metadata.columns.length > 0 ? source.metadata.columnNames : whole.columnNames;
  return { ...castSource(source, allNullable(whole.select(names))), inferred: [], whole };
}

/** The schema that a source or an Arrow table comes with. */
function ownSchemaOf(data: TableInput): Metadata | undefined {
  if ('metadata' in data && 'batches' in data) return Metadata.from(data.metadata as MetadataLike);
  return 'schema' in data ? fromArrowSchema(data.schema as Schema) : undefined;
}

function renamed(batches: AsyncIterable<RecordBatch>, to: Metadata): AsyncIterable<RecordBatch> {
  async function* all() {
    for await (const batch of batches) yield renameBatch(batch, to);
  }
  return withRelease(all(), () => closeSource({ batches }));
}

/** An input that has stalled must not keep a cancelled write, and those that wait for it, open. */
function untilAborted<Item>(items: AsyncIterable<Item>, signal?: AbortSignal): AsyncIterable<Item> {
  const iterator = items[Symbol.asyncIterator]();
  const close = async () =>
    (await iterator.return?.()) ?? { done: true as const, value: undefined };
  return {
    [Symbol.asyncIterator]: () => ({
      next: () => unlessAborted(iterator.next(), signal),
      return: () => unlessAborted(close(), signal),
    }),
  };
}

function batchesOf(input: unknown): unknown {
  return (input as { batches?: unknown } | undefined)?.batches ?? input;
}

/** The size of the Arrow batches that the caller holds. It is 0 for a stream or plain objects. */
export function heldArrowBytes(data: TableInput): number {
  const batches = Array.isArray(data) ? undefined : batchesOf(data);
  if (!Array.isArray(batches)) return 0;
  return sumOf(batches as RecordBatch[], (batch) => usedBytes(batch.data));
}

/** Frees the input of a write that ended before it got to it. */
export async function closeInput(data: unknown): Promise<void> {
  const batches = batchesOf(await data);
  if (Symbol.asyncIterator in Object(batches)) await closeSource({ batches: batches as never });
}
