import { createHash } from 'node:crypto';
import type { Metadata } from '@lakekit/metadata';
import type { ScanNotes as SharedNotes } from '@lakekit/metadata/internal/schema';
import type { DataFile, Snapshot } from '../format/table.ts';
import type { PartitionField, TableSchema } from '../format/table-schema.ts';
import { withoutLinks } from '../store/open.ts';

/** With what only the scan of a dataset notes. */
export interface ScanNotes extends SharedNotes {
  /** The dataset that was read, by `placeOf`, and its version then. Absent for a single file. */
  readonly place?: string | undefined;
  readonly version?: string | undefined;
  readonly derived?: readonly PartitionField[] | undefined;
  /** The partition columns that are strings only because nothing gives them a type. */
  readonly untyped?: readonly string[] | undefined;
}

/** A hash, so that a stream does not tell where it came from. */
export function placeOf(url: string): string {
  return createHash('sha256').update(withoutLinks(url)).digest('hex').slice(0, 16);
}

export function notesOf(
  { url, version }: Snapshot,
  { partitioning, untyped }: TableSchema,
): ScanNotes {
  const derived = partitioning.filter(({ transform }) => transform.kind !== 'identity');
  return {
    ...(version !== undefined && { place: placeOf(url), version }),
    ...(derived.length > 0 && { derived }),
    ...(untyped.size > 0 && { untyped: [...untyped] }),
  };
}

/**
 * Whether the rows of `later` are sure to have come after those of `earlier`, which is the same
 * file or an older one. One write's partitions have no order, and a rewritten file has lost its age.
 */
export function cameAfter(earlier: DataFile, later: DataFile): boolean {
  if (later.writeId === undefined) return false;
  return earlier.writeId !== later.writeId || earlier.partition === later.partition;
}

/** @param byAge The same files, oldest first. */
export function isInWriteOrder(files: readonly DataFile[], byAge: readonly DataFile[]): boolean {
  return files.every((file, at) => file === byAge[at] && cameAfter(files[at - 1] ?? file, file));
}

/** A copy is another table: in a catalog it must not take the name or the folders of its source. */
export function withoutIdentity(metadata: Metadata): Metadata {
  const projection = metadata.toDict().glue_projection as { template?: string } | undefined;
  const properties = Object.entries(metadata.glueTableProperties ?? {});
  const isOwn = ([key]: [string, string]) =>
    !/^(projection\.|storage\.location\.template$)/.test(key);
  const hasTemplate = metadata.glueTableProperties?.['storage.location.template'] !== undefined;
  return metadata.with({
    name: undefined,
    glue_storage: undefined,
    ...(projection?.template !== undefined && { glue_projection: undefined }),
    ...(hasTemplate && { glue_table_properties: Object.fromEntries(properties.filter(isOwn)) }),
  });
}
