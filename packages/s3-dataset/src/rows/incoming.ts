import type { Metadata } from '@lakekit/metadata';
import { didYouMean } from '@lakekit/metadata/internal/runtime';
import { DatasetError, type DatasetErrorCode } from '../errors.ts';
import type { DataFile, Snapshot } from '../format/table.ts';
import type { TableSchema } from '../format/table-schema.ts';
import type { ScanNotes } from './scan-notes.ts';

/** What is known of a write's input before its rows are read. */
export interface Incoming {
  readonly metadata: Metadata;
  /** The columns whose type was only inferred from JavaScript values. */
  readonly inferred: readonly string[];
  /** The columns of `metadata` that the option `metadata` names, but the rows do not have. */
  readonly absent: readonly string[];
  /** Empty unless the rows come from a scan. */
  readonly notes: ScanNotes;
  readonly isEmpty?: boolean;
}

export interface Stored extends TableSchema {
  /** The table's files, if a partition column is untyped. A type for it must fit their values. */
  readonly files: readonly DataFile[];
}

export async function storedIn(snapshot: Snapshot): Promise<Stored | undefined> {
  const { schema } = snapshot;
  return schema && { ...schema, files: schema.untyped.size > 0 ? await snapshot.files() : [] };
}

export function hasColumn({ metadata, absent }: Incoming, name: string): boolean {
  return metadata.getColumn(name) !== undefined && !absent.includes(name);
}

export function columnError(
  code: DatasetErrorCode,
  column: string,
  problem: string,
  remedy: string,
): DatasetError {
  return new DatasetError(code, problem, remedy, { details: { column } });
}

/** @param role Such as `key`. */
export function lacksColumn(
  code: DatasetErrorCode,
  { metadata, absent }: Incoming,
  name: string,
  role: string,
  remedy = 'Add it, or correct the name.',
): DatasetError {
  const others = metadata.columnNames.filter((each) => !absent.includes(each));
  return columnError(
    code,
    name,
    `The input lacks the ${role} column "${name}".${didYouMean(name, others)}`,
    remedy,
  );
}
