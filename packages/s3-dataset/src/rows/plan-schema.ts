import { Metadata } from '@lakekit/metadata';
import { parseFilter, printFilter } from '@lakekit/metadata/internal/filter';
import { refuseLostOffsets } from '@lakekit/metadata/internal/schema';
import { renameInFilter } from '../filter/clauses.ts';
import { findColumn } from '../format/match-schemas.ts';
import type { TableSchema } from '../format/table-schema.ts';
import type { WriteOptions } from '../options.ts';
import type { Incoming, Stored } from './incoming.ts';
import { extendColumns, replaceColumns, withTableFields } from './plan-columns.ts';
import { deletionColumns, planKey } from './plan-key.ts';
import { checkPartitioning, planPartitioning } from './plan-partitions.ts';

/** The schema that the table has after the write. It throws if the input does not suit it. */
export function planSchema(
  incoming: Incoming,
  stored: Stored | undefined,
  options: WriteOptions,
): TableSchema {
  const base = options.mode === 'overwrite' ? undefined : stored;
  const partitioning = planPartitioning(incoming, stored, options);
  const { key, settings } = planKey(incoming, stored, options);
  const declared = options.metadata && Metadata.from(options.metadata);
  const isWanted = (name: string) =>
    stored?.metadata.getColumn(name) ||
    (!base && declared && findColumn(declared, name)) ||
    [...key, settings.orderBy, ...partitioning.map(({ source }) => source)].includes(name);
  const unstored = [
    ...partitioning.filter(({ name, source }) => name !== source).map(({ name }) => name),
    ...deletionColumns(settings).filter((name) => !isWanted(name)),
  ];
  const names = incoming.metadata.columnNames.filter((name) => !unstored.includes(name));
  const storable = { ...incoming, metadata: incoming.metadata.select(names) };
  const columns = base ? extendColumns(base, storable, options) : replaceColumns(stored, storable);
  for (const name of incoming.notes.withOffsets ?? []) {
    const column = findColumn(columns.metadata, name);
    if (column) refuseLostOffsets(incoming.notes, name, column.dataType);
  }
  const metadata = withTableFields(columns.metadata, declared).with({
    partitions: partitioning
      .map(({ name }) => name)
      .filter((name) => columns.metadata.getColumn(name)),
    primary_key: key,
    file_format: 'parquet',
    table_location: undefined,
  });
  const schema = {
    metadata,
    partitioning,
    settings: { ...settings, blank: columns.blank.length > 0 ? columns.blank : undefined },
    untyped: new Set(columns.untyped.filter((name) => metadata.partitions.includes(name))),
  };
  checkPartitioning(schema, incoming, options);
  return schema;
}

/** Beside a given schema, options name columns as that does. The table may spell them otherwise. */
export function withStoredNames(
  options: WriteOptions,
  stored: TableSchema | undefined,
): WriteOptions {
  if (!stored || !options.metadata) return options;
  const respell = (name: string) => findColumn(stored.metadata, name)?.name ?? name;
  const { key, partitionBy, orderBy, deletedWhen, types = {} } = options;
  return {
    ...options,
    key: key?.map(respell),
    partitionBy: partitionBy?.map(respell),
    orderBy: orderBy && respell(orderBy),
    deletedWhen:
      deletedWhen && printFilter(renameInFilter(parseFilter(deletedWhen, 'deletedWhen'), respell)),
    types: Object.fromEntries(Object.entries(types).map(([name, type]) => [respell(name), type])),
  };
}
