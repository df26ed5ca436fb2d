import type { Metadata } from '@lakekit/metadata';
import { DatasetError } from '../../errors.ts';
import {
  identityField,
  type PartitionField,
  type TableSchema,
  type TableSettings,
} from '../table-schema.ts';
import { transformerOf } from '../transforms.ts';

/** What a footer's schema holds under the key `lakekit`, if there is anything to remember. */
interface Remembered extends TableSettings {
  readonly derived?: readonly PartitionField[] | undefined;
  /** The partition columns whose type in this schema, string, is only a placeholder. */
  readonly untyped?: readonly string[] | undefined;
  readonly revision?: number | undefined;
}

function derivedFields({ partitioning }: TableSchema): PartitionField[] {
  return partitioning.filter(({ transform }) => transform.kind !== 'identity');
}

/** The schema for the footers of a write's files. */
export function toStoredSchema(schema: TableSchema): Metadata {
  const derived = derivedFields(schema);
  const all = {
    ...schema.settings,
    derived: derived.length > 0 ? derived : undefined,
    untyped: schema.untyped.size > 0 ? [...schema.untyped] : undefined,
    revision: schema.revision,
  };
  const entries = Object.entries(all).filter(([, value]) => value !== undefined);
  const { metadata } = schema;
  if (entries.length === 0) return metadata;
  return metadata.with({ lakekit: Object.fromEntries(entries) });
}

export function untypedIn(stored: Metadata | undefined): readonly string[] {
  return (stored?.toDict().lakekit as Remembered | undefined)?.untyped ?? [];
}

export function revisionIn(stored: Metadata | undefined): number {
  return (stored?.toDict().lakekit as Remembered | undefined)?.revision ?? 0;
}

/**
 * An append that runs beside a write may have a later id, and the settings from before that write.
 * So a write that changes them counts up, and the greatest count decides before the id does.
 */
export function withRevision(schema: TableSchema, stored: TableSchema | undefined): TableSchema {
  const rulesOf = ({ metadata, settings }: TableSchema) =>
    JSON.stringify([
      metadata.primaryKey,
      settings.isKeyStated,
      settings.orderBy,
      settings.deletedWhen,
    ]);
  const isSame = rulesOf(schema) === rulesOf(stored ?? { ...schema, settings: {} });
  return { ...schema, revision: isSame ? stored?.revision : (stored?.revision ?? 0) + 1 };
}

/** @param stored The leading schema in a footer. */
export function fromStoredSchema(
  { metadata, ...found }: Pick<TableSchema, 'metadata' | 'untyped' | 'absent'>,
  stored: Metadata | undefined,
): TableSchema {
  const remembered = stored?.toDict().lakekit as Remembered | undefined;
  const { derived = [], untyped: _, revision, ...settings } = remembered ?? {};
  const partitioning = metadata.partitions.map(
    (name) => derived.find((field) => field.name === name) ?? identityField(name),
  );
  const plain = remembered ? metadata.with({ lakekit: undefined }) : metadata;
  return { ...found, metadata: plain, partitioning, settings, revision };
}

/** Every folder is a column to the engines that read a Hive dataset, so a derived one is too. */
export function withDerivedColumns(schema: TableSchema): TableSchema {
  const derived = derivedFields(schema);
  if (derived.length === 0) return schema;
  const hashed = derived.find(({ transform }) => 'size' in transform);
  if (hashed) {
    const problem = `Only an Iceberg table can be partitioned by ${hashed.transform.kind}.`;
    throw new DatasetError(
      'PARTITION_INVALID',
      problem,
      'Use a column, or year, month, day or hour.',
    );
  }
  const given = schema.metadata.toDict().columns;
  const columns = [
    ...given.filter((column) => !derived.some(({ name }) => name === column.name)),
    ...derived.map(({ name, transform }) => ({
      name,
      type: transformerOf(transform).spelling?.type,
    })),
  ];
  const partitions = schema.partitioning.map(({ name }) => name);
  return { ...schema, metadata: schema.metadata.with({ columns, partitions }) };
}
