import { Metadata } from '@lakekit/metadata';

export type Transform =
  | { readonly kind: 'identity' | 'year' | 'month' | 'day' | 'hour' }
  | { readonly kind: 'bucket' | 'truncate'; readonly size: number };

/** One level of a table's partitioning, such as `ts_day`, which is `day` of the column `ts`. */
export interface PartitionField {
  /** For `identity` it is the name of the source column. */
  readonly name: string;
  readonly source: string;
  readonly transform: Transform;
}

/** What a table remembers for later writes, beside its key. A format stores it as JSON. */
export interface TableSettings {
  /** Whether the `key` option stated the key, so that a write with no mode checks it. */
  readonly isKeyStated?: boolean | undefined;
  readonly orderBy?: string | undefined;
  /** A filter in its text form. */
  readonly deletedWhen?: string | undefined;
  /** The columns that have had no value yet, and are strings only for want of a type. */
  readonly blank?: readonly string[] | undefined;
}

export interface TableSchema {
  /** The columns that a reader gets. Its `partitions` are the partition fields that are columns. */
  readonly metadata: Metadata;
  readonly partitioning: readonly PartitionField[];
  readonly settings: TableSettings;
  /** The partition columns that are strings only because nothing gives them a type. */
  readonly untyped: ReadonlySet<string>;
  /** In a Hive dataset: how often the key, `orderBy` or `deletedWhen` has changed. */
  readonly revision?: number | undefined;
  /** In a read with a given schema: the columns of that schema which no file has. */
  readonly absent?: readonly string[] | undefined;
}

export function identityField(name: string): PartitionField {
  return { name, source: name, transform: { kind: 'identity' } };
}

/** What a table with no schema reads as. */
export const NO_COLUMNS: TableSchema = {
  metadata: Metadata.from({ columns: [] }),
  partitioning: [],
  settings: {},
  untyped: new Set(),
};
