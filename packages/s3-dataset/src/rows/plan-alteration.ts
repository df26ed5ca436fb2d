import { type Metadata, parseType } from '@lakekit/metadata';
import { sameType } from '@lakekit/metadata/internal/schema';
import { renameInSettings } from '../format/settings.ts';
import type { PartitionField, TableSchema } from '../format/table-schema.ts';
import type { AlterOptions } from '../options.ts';
import { allNullable } from './batches.ts';
import { columnError } from './incoming.ts';
import { deletionColumns } from './plan-key.ts';
import { checkPartitioning } from './plan-partitions.ts';

export interface Alteration {
  readonly schema: TableSchema;
  /** The new name of each renamed column, by its old one. */
  readonly renamed: ReadonlyMap<string, string>;
  /** How to read the columns that stay: by their old names, in the order of the new schema. */
  readonly source: Metadata;
}

export function planAlteration(stored: TableSchema, options: AlterOptions): Alteration {
  const { drop = [] } = options;
  const before = stored.metadata.fillNullTypes();
  const renamed = new Map(Object.entries(options.rename ?? {}).filter(([from, to]) => from !== to));
  const types = typesByOldName(before, renamed, options);
  for (const name of [...renamed.keys(), ...types.keys(), ...drop]) before.requireColumn(name);
  for (const name of drop) checkDrop(name, stored, renamed.has(name) || types.has(name));
  for (const name of types.keys()) refuseDerived(name, stored);
  const newName = (name: string) => renamed.get(name) ?? name;
  const stays = (name: string) => !drop.includes(name);
  const kept = before.select(before.columnNames.filter(stays));
  refuseSameNames(kept.columnNames, renamed);
  refuseDeletionFlag(stored, renamed);
  const retyped = (name: string) => retype(kept, name, types.get(name));
  const follow = (field: PartitionField) => ({
    ...field,
    name: newName(field.name),
    source: newName(field.source),
  });
  const keepsGuess = (name: string) => stays(name) && !types.has(name);
  const stillBlank = stored.settings.blank?.filter(keepsGuess);
  const blank = stillBlank?.length ? stillBlank : undefined;
  const schema = {
    metadata: kept.mapColumns(({ name }) => ({ name: newName(name), ...retyped(name) })),
    partitioning: stored.partitioning.filter(({ name }) => stays(name)).map(follow),
    settings: renameInSettings({ ...stored.settings, blank }, newName),
    untyped: new Set([...stored.untyped].filter(keepsGuess).map(newName)),
  };
  checkPartitioning(schema);
  // A folder that has no type yet is read in its new one, since `month=04` is then the number 4.
  const source = kept.mapColumns(({ name }) => (stored.untyped.has(name) ? retyped(name) : {}));
  return { schema, renamed, source: allNullable(source) };
}

/** `types` may name a column as it is called now, or by a new name that no column has yet. */
function typesByOldName(
  stored: Metadata,
  renamed: ReadonlyMap<string, string>,
  { types = {} }: AlterOptions,
): Map<string, string> {
  const oldNames = new Map([...renamed].map(([from, to]) => [to, from]));
  const oldName = (name: string) => (stored.getColumn(name) ? name : (oldNames.get(name) ?? name));
  return new Map(Object.entries(types).map(([name, type]) => [oldName(name), type]));
}

/** What a schema says of how the old type was stored does not hold for the new one. */
function retype(metadata: Metadata, name: string, type: string | undefined) {
  if (type === undefined || sameType(parseType(type), metadata.requireColumn(name).dataType))
    return {};
  return { type, glue_type: undefined, parquet_type: undefined };
}

function checkDrop(name: string, stored: TableSchema, isAlsoChanged: boolean): void {
  if (isAlsoChanged) {
    throw columnError(
      'OPTION_INVALID',
      name,
      `"${name}" is both dropped and changed.`,
      'Choose one of the two.',
    );
  }
  refuseDerived(name, stored);
  const field = stored.partitioning.find((each) => each.source === name && each.name !== name);
  if (field) {
    const problem = `The partition ${field.name} is computed from "${name}".`;
    throw columnError(
      'PARTITION_INVALID',
      name,
      problem,
      'Keep it, or copy the rows to a dataset with other partitions.',
    );
  }
  if (stored.metadata.primaryKey.includes(name) || stored.settings.orderBy === name) {
    const problem = `"${name}" is a key or orderBy column of the dataset.`;
    throw columnError(
      'KEY_INVALID',
      name,
      problem,
      'First make a write that names another, or none.',
    );
  }
}

function refuseDerived(name: string, { partitioning }: TableSchema): void {
  const field = partitioning.find((each) => each.name === name && each.source !== name);
  if (!field) return;
  const problem = `"${name}" is a partition that is computed from "${field.source}", and can only be renamed.`;
  throw columnError('PARTITION_INVALID', name, problem, 'Leave it as it is.');
}

function refuseSameNames(names: readonly string[], renamed: ReadonlyMap<string, string>): void {
  for (const [from, to] of renamed) {
    const others = names.filter((name) => name !== from).map((name) => renamed.get(name) ?? name);
    const twin = others.find((name) => name.toLowerCase() === to.toLowerCase());
    if (twin === undefined) continue;
    const problem = `"${from}" cannot become "${to}": engines ignore case, and the dataset would also have "${twin}".`;
    throw columnError('SCHEMA_MISMATCH', from, problem, 'Choose another name.');
  }
}

/** A column that took the name of a flag which `deletedWhen` tests would be taken for that flag. */
function refuseDeletionFlag({ settings }: TableSchema, renamed: ReadonlyMap<string, string>): void {
  const tested = deletionColumns(settings).filter((name) => !renamed.has(name));
  for (const [from, to] of renamed) {
    if (!tested.some((name) => name.toLowerCase() === to.toLowerCase())) continue;
    const problem = `"${from}" cannot become "${to}": the dataset's deletedWhen (${settings.deletedWhen}) tests an input column of that name.`;
    const remedy = 'Choose another name, or first make a write with another deletedWhen, or none.';
    throw columnError('SCHEMA_MISMATCH', from, problem, remedy);
  }
}
