import type { PartitionInput, TableInput } from '@aws-sdk/client-glue';
import { isLakekitError } from '@lakekit/metadata';
import type { CatalogEntry } from '../catalog/catalog.ts';
import { isAwsError } from '../catalog/failures.ts';
import { listPartitions } from '../catalog/read-partitions.ts';
import { writePartitions } from '../catalog/write-partitions.ts';
import { GlueError } from '../errors.ts';
import { diffTables, type TableChange } from '../plan/changes.ts';
import { tableInputOf } from '../plan/merge.ts';
import { followTable, idOf } from '../plan/partitions.ts';

export interface Update {
  readonly before: TableInput;
  readonly after: TableInput;
  readonly versionId: string | undefined;
  readonly skipArchive: boolean;
  readonly concernsPartitions: boolean;
}

/**
 * Updates a table in place, and returns how many partitions were brought along. They go first: a
 * run that is killed then leaves the table's difference in place, and the next run does it all.
 */
export async function updateTable(entry: CatalogEntry, update: Update): Promise<number> {
  const { before, after } = update;
  const listFollowers = async () => {
    if (!update.concernsPartitions) return [];
    const partitions = await listPartitions(entry, { withColumns: false });
    return partitions.map((partition) => followTable(partition, before, after));
  };
  const followers = await listFollowers();
  try {
    await writePartitions(entry, 'update', followers);
    await entry.send('UpdateTable', {
      DatabaseName: entry.names.DatabaseName,
      TableInput: after,
      VersionId: update.versionId,
      ...(update.skipArchive && { SkipArchive: true }),
    });
  } catch (error) {
    if (followers.length === 0) throw error;
    const isUndone = await realign(entry.unstoppable(), followers, after).then(
      () => true,
      () => false,
    );
    throw isUndone ? error : halfDone(error);
  }
  // Another process may have registered some since the listing. For later ones it calls `catchUp`.
  const known = new Set(followers.map(({ Values }) => idOf(Values)));
  const late = (await listFollowers()).filter(({ Values }) => !known.has(idOf(Values)));
  await writePartitions(entry, 'update', late);
  return followers.length + late.length;
}

/** Brings along partitions that were just written for `table`, if another writer has changed it. */
export async function catchUp(
  entry: CatalogEntry,
  partitions: readonly PartitionInput[],
  table: TableInput,
): Promise<void> {
  if (partitions.length === 0) return;
  const now = tableInputOf(await entry.requireTable());
  if (!diffTables(table, now).some(concernsPartitions)) return;
  const followers = partitions.map((partition) => followTable(partition, table, now));
  await writePartitions(entry, 'update', followers);
}

export function concernsPartitions({ aspect }: TableChange): boolean {
  return aspect === 'column' || aspect === 'serde';
}

/** Sets the partitions by the table as it now is, which another writer may have changed. */
async function realign(
  entry: CatalogEntry,
  followers: readonly PartitionInput[],
  intended: TableInput,
): Promise<void> {
  const table = tableInputOf(await entry.requireTable());
  const partitions = followers.map((partition) => followTable(partition, intended, table));
  await writePartitions(entry, 'update', partitions);
}

function halfDone(error: unknown): unknown {
  if (!isLakekitError(error) || isAwsError(error, 'ConcurrentModificationException')) return error;
  const code = error.code === 'PARTITIONS_FAILED' ? 'PARTITIONS_FAILED' : 'AWS_FAILED';
  const remedy = `${error.remedy} Some partitions may have the new columns already; a deploy that succeeds settles them.`;
  return new GlueError(code, error.problem, remedy.trim(), {
    cause: error,
    details: error.details,
  });
}
