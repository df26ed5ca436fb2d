import { type Column, type DataType, Metadata, printType } from '@lakekit/metadata';
import { didYouMean, forCaller, optionName } from '@lakekit/metadata/internal/runtime';
import {
  commonType,
  currencyIn,
  fillNullType,
  sameType,
  withoutNotes,
} from '@lakekit/metadata/internal/schema';
import { alignType, findColumn } from '../format/match-schemas.ts';
import { folderOfKey } from '../format/partition-names.ts';
import { canonicalText, canPartitionBy } from '../format/partition-values.ts';
import type { TableSchema } from '../format/table-schema.ts';
import type { SchemaOptions, WriteOptions } from '../options.ts';
import { columnError, type Incoming, type Stored } from './incoming.ts';

export interface PlannedColumns {
  readonly metadata: Metadata;
  /** The partition columns that still have no type, and the columns that still have no value. */
  readonly untyped: readonly string[];
  readonly blank: readonly string[];
}

type Kind = DataType['kind'];

const NUMBERS: readonly Kind[] = ['int', 'float', 'decimal'];
/** The other kinds that a value may be cast to, if the cast turns out exact. */
const CASTS: Partial<Record<Kind, readonly Kind[]>> = {
  int: NUMBERS,
  float: NUMBERS,
  decimal: NUMBERS,
  string: ['date', 'time', 'timestamp'],
  date: ['timestamp'],
  timestamp: ['date'],
  binary: ['fixed_binary'],
  fixed_binary: ['binary'],
};
const NO_COLUMNS = { columns: [], primary_key: [], partitions: [] };

export function mayCast(from: DataType, to: DataType): boolean {
  return from.kind === to.kind || from.kind === 'null' || !!CASTS[from.kind]?.includes(to.kind);
}

/** An overwrite keeps what was said of the table, such as its name, unless the input says more. */
export function replaceColumns(
  stored: TableSchema | undefined,
  incoming: Incoming,
): PlannedColumns {
  const filled = incoming.metadata
    .fillNullTypes(stored?.metadata)
    .mapColumns(({ name, dataType }) => {
      const old = stored?.metadata.getColumn(name);
      return old?.parquet_type && sameType(old.dataType, dataType)
        ? { parquet_type: old.parquet_type }
        : {};
    });
  const isStillUntyped = (name: string) =>
    stored?.untyped.has(name) && filled.getColumn(name)?.type === 'string';
  return {
    metadata: stored?.metadata.with(NO_COLUMNS).merge(filled) ?? filled,
    untyped: [
      ...(incoming.notes.untyped ?? []),
      ...incoming.inferred.filter(isStillUntyped),
    ].filter((name) => filled.getColumn(name)?.type === 'string'),
    blank: blankColumns(filled, stored, incoming),
  };
}

/** The stored columns, with those that the input adds, and wider types where `evolve` allows them. */
export function extendColumns(
  stored: Stored,
  incoming: Incoming,
  options: WriteOptions,
): PlannedColumns {
  const kept = stored.metadata.fillNullTypes(incoming.metadata).mapColumns((column) => {
    const type = planType(column, stored, incoming, options);
    return sameType(type, column.dataType) ? {} : { type: printType(type) };
  });
  const added = incoming.metadata
    .fillNullTypes()
    .columns.filter(({ name }) => !kept.getColumn(name));
  for (const { name } of added) checkNewColumn(name, kept, options);
  // The rows that are there already have no value for it.
  const nullable = added.map((column) => ({ ...column, nullable: undefined }));
  const metadata = kept.with({ columns: [...kept.toDict().columns, ...nullable] });
  return {
    metadata,
    untyped: [...stored.untyped].filter((name) => !statesType(incoming, name)),
    blank: blankColumns(metadata, stored, incoming),
  };
}

function blankColumns(
  planned: Metadata,
  stored: TableSchema | undefined,
  incoming: Incoming,
): string[] {
  const wasBlank = (name: string) =>
    !stored?.metadata.getColumn(name) || stored.settings.blank?.includes(name);
  const staysBlank = (name: string) =>
    (incoming.metadata.getColumn(name)?.type ?? 'null') === 'null';
  return planned.columnNames.filter((name) => staysBlank(name) && wasBlank(name));
}

/** A number, a string or a Date could stand for several types. A boolean could not. */
function statesType({ metadata, inferred, notes }: Incoming, name: string): boolean {
  const kind = metadata.getColumn(name)?.dataType.kind ?? 'null';
  if (kind === 'null' || (kind === 'string' && notes.untyped?.includes(name))) return false;
  return kind === 'bool' || !inferred.includes(name);
}

function planType(
  column: Column,
  stored: Stored,
  incoming: Incoming,
  options: WriteOptions,
): DataType {
  const { name, dataType } = column;
  const twin = incoming.metadata.getColumn(name);
  if (!twin) {
    if (column.nullable || options.mode === 'upsert') return dataType;
    const problem = `The input lacks the column "${name}", which is not nullable.`;
    throw columnError('SCHEMA_MISMATCH', name, problem, 'Add it.');
  }
  refuseOtherCurrency(column, twin);
  if (twin.type === 'null' || incoming.notes.untyped?.includes(name)) return dataType;
  if (stored.untyped.has(name)) return typeForFolders(twin, stored, statesType(incoming, name));
  if (options.evolve && stored.settings.blank?.includes(name)) {
    return fillNullType(twin.dataType);
  }
  const wider = options.evolve ? widerType(column, incoming) : undefined;
  if (wider && !sameType(wider, dataType)) return wider;
  const isRetyped =
    stored.metadata.partitions.includes(name) && isStatedOtherwise(column, twin, options);
  if (mayCast(twin.dataType, dataType) && !isRetyped) return dataType;
  throw typeMismatch(column, twin, stored);
}

function refuseOtherCurrency({ name, description }: Column, twin: Column): void {
  const [stored, given] = [currencyIn(description), currencyIn(twin.description)];
  if (!stored || !given || stored === given) return;
  const problem = `The column "${name}" holds amounts in ${stored}, and the input's are in ${given}.`;
  throw columnError(
    'SCHEMA_MISMATCH',
    name,
    problem,
    'Convert them, or write them to another column.',
  );
}

/** The type that holds the stored values and the input's, if there is one. */
function widerType(
  { name, dataType }: Column,
  { metadata, inferred }: Incoming,
): DataType | undefined {
  const own = metadata.requireColumn(name).dataType;
  // Of plain objects, only the struct fields that are new say something about types.
  const leaf = (mine: DataType, stored: DataType) =>
    inferred.includes(name) || mine.kind === 'null' ? stored : mine;
  const common = commonType(dataType, alignType(own, dataType, { leaf }));
  return common && fillNullType(common);
}

/** A cast would leave a partition column with another type than the caller has just stated. */
function isStatedOtherwise(
  column: Column,
  twin: Column,
  { types = {}, metadata }: SchemaOptions,
): boolean {
  if (Object.hasOwn(types, column.name)) return !sameType(twin.dataType, column.dataType);
  return metadata !== undefined && twin.dataType.kind !== column.dataType.kind;
}

function typeMismatch({ name, type }: Column, twin: Column, { settings }: Stored): Error {
  const alter = forCaller({ program: 'alterDataset', command: 's3-dataset alter' });
  const remedy = settings.blank?.includes(name)
    ? `It has no values yet. Use ${optionName('evolve', true)} to give it the input's type.`
    : `Make it ${type} where the input is read, as with a scan's ${optionName('types')}, or change the dataset's type with ${alter}.`;
  const problem = `Column "${name}" is ${type} in the dataset, but ${twin.type} in the input.`;
  return columnError('SCHEMA_MISMATCH', name, problem, remedy);
}

/** Other programs store no partition types. A stated one is taken, and a guess is written as text. */
function typeForFolders(
  { name, type, dataType }: Column,
  stored: Stored,
  isStated: boolean,
): DataType {
  if (!canPartitionBy(dataType)) return dataType;
  for (const [partition, key] of new Map(stored.files.map((file) => [file.partition, file.key]))) {
    const [text, folder] = [partition[name] ?? null, folderOfKey(key)];
    // The number 7 must not get a folder of its own beside the code 007.
    if (canonicalText(text, dataType, folder) === text || isStated) continue;
    const problem = `As ${type}, the type of the input's "${name}", the folder ${folder} would change its value.`;
    throw columnError(
      'PARTITION_INVALID',
      name,
      problem,
      `Pass strings, or state the type in ${optionName('types')}.`,
    );
  }
  return isStated ? dataType : stored.metadata.requireColumn(name).dataType;
}

function checkNewColumn(name: string, stored: Metadata, { evolve }: WriteOptions): void {
  if (!evolve) {
    const problem = `The dataset has no column "${name}".${didYouMean(name, stored.columnNames)}`;
    throw columnError(
      'SCHEMA_MISMATCH',
      name,
      problem,
      `Use ${optionName('evolve', true)} to add it, or leave it out. If the column has been renamed, use its new name.`,
    );
  }
  const twin = findColumn(stored, name);
  if (!twin) return;
  const problem = `The new column "${name}" is the dataset's "${twin.name}" to engines that ignore case.`;
  throw columnError('SCHEMA_MISMATCH', name, problem, 'Rename it.');
}

/** A given schema names a table that has no name yet, and has the last word on its Glue layout. */
export function withTableFields(metadata: Metadata, given: Metadata | undefined): Metadata {
  if (!given) return metadata;
  const { glue_storage, glue_projection, glue_table_properties } = given.toDict();
  const glue = Object.entries({ glue_storage, glue_projection, glue_table_properties });
  const merged = withoutNotes(given).with(NO_COLUMNS).merge(metadata);
  return merged.with(Object.fromEntries(glue.filter(([, value]) => value !== undefined)));
}

/** For a job with no input: the stored schema, with the partition types that the options state. */
export function withStatedTypes(
  stored: TableSchema,
  { metadata, types = {} }: SchemaOptions,
): TableSchema {
  const given = metadata && Metadata.from(metadata);
  for (const name of Object.keys(types)) stored.metadata.requireColumn(name);
  const statedType = (name: string) =>
    Object.hasOwn(types, name) ? types[name] : given && findColumn(given, name)?.type;
  const typed = stored.metadata.fillNullTypes().mapColumns(({ name }) => {
    const type = stored.untyped.has(name) ? statedType(name) : undefined;
    return type ? { type } : {};
  });
  return {
    ...stored,
    metadata: withTableFields(typed, given).with({ table_location: undefined }),
    untyped: new Set([...stored.untyped].filter((name) => !statedType(name))),
  };
}
