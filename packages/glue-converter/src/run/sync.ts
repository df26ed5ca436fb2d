import type { PartitionInput, TableInput } from '@aws-sdk/client-glue';
import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import { HIVE_NULL, isS3Url, type Partition } from '@lakekit/metadata/internal/storage';
import type { CatalogEntry } from '../catalog/catalog.ts';
import { findPartitions, holdsData, type S3Access } from '../catalog/folders.ts';
import { lookUpPartitions } from '../catalog/read-partitions.ts';
import { writePartitions } from '../catalog/write-partitions.ts';
import { PROJECTION_ENABLED } from '../convert/properties.ts';
import { GlueError, type Warn } from '../errors.ts';
import { lowerCase, lowerCaseNames } from '../names.ts';
import {
  locationOf,
  newPartition,
  type PartitionLike,
  type PartitionPlan,
  type Placement,
  placePartitions,
  planPartitions,
} from '../plan/partitions.ts';
import { readRegistered } from './registered-partitions.ts';
import { catchUp } from './update.ts';

export interface SyncReport {
  readonly database: string;
  readonly table: string;
  readonly dryRun: boolean;
  readonly added: Partition[];
  /** Those that were registered at another location. */
  readonly moved: Partition[];
  readonly removed: Partition[];
  readonly unchanged: number;
}

export interface SyncJob {
  readonly entry: CatalogEntry;
  readonly table: TableInput;
  /** What is registered, where that is known already. */
  readonly registered: PartitionInput[] | undefined;
  readonly partitions?: readonly PartitionLike[] | undefined;
  readonly prune: boolean;
  readonly emptyAsNull: boolean;
  readonly dryRun: boolean;
  readonly connectS3: () => Promise<S3Access>;
  readonly warn: Warn;
}

export async function syncPartitions(job: SyncJob): Promise<SyncReport> {
  const plan = await planSync(job);
  const move = job.partitions ? plan.move : await withoutData(job, plan.move, (m) => m.registered);
  const remove = job.prune ? await withoutData(job, plan.unlisted, (partition) => partition) : [];
  const added = job.dryRun ? plan.add : await register(job, plan.add, move);
  if (!job.dryRun) {
    const moved = await relocate(job, move);
    const created = added.map((placement) => newPartition(placement, job.table));
    await catchUp(job.entry, [...created, ...moved], job.table);
    await writePartitions(job.entry, 'delete', remove);
  }
  const describe = describer(job.table);
  return {
    database: job.entry.names.DatabaseName,
    table: job.entry.names.TableName,
    dryRun: job.dryRun,
    added: added.map(({ values, location }) => describe(values, location)),
    moved: move.map(({ registered, location }) => describe(registered.Values, location)),
    removed: remove.map((partition) => describe(partition.Values, locationOf(partition))),
    unchanged: plan.total - added.length - move.length,
  };
}

async function planSync(job: SyncJob): Promise<PartitionPlan> {
  const { entry, table } = job;
  const given = job.partitions && placePartitions(job.partitions, table, job.emptyAsNull);
  if (!table.PartitionKeys?.length) return planPartitions([], []);
  if (lowerCase(table.Parameters?.[PROJECTION_ENABLED]) === 'true') {
    const message = `${entry.label} has partition projection, so Athena ignores registered partitions.`;
    job.warn('PARTITIONS_PROJECTED', message);
  }
  const [wanted, registered] = await Promise.all([
    given ?? discover(job),
    job.registered ?? readRegistered(entry, given, job.prune),
  ]);
  return planPartitions(wanted, registered);
}

async function discover({
  entry,
  table,
  emptyAsNull,
  connectS3,
  warn,
}: SyncJob): Promise<Placement[]> {
  const location = table.StorageDescriptor?.Location ?? '';
  if (!isS3Url(location)) {
    throw new GlueError(
      'LOCATION_MISSING',
      `The location of ${entry.label}, "${location}", is not on S3, so it cannot be listed.`,
      'Pass the partitions.',
    );
  }
  const keys = lowerCaseNames(table.PartitionKeys);
  const { partitions, strays, hasOpenWrite } = await findPartitions(
    await connectS3(),
    location,
    keys,
  );
  if (strays.count > 0) {
    const folders = keys.map((key) => `${key}=.../`).join('');
    const message = `Queries will not see the data files outside ${folders} folders`;
    warn('FILES_OUTSIDE_PARTITIONS', `${message}: ${strays.count}, such as ${strays.example}.`);
  }
  if (hasOpenWrite) {
    const message = `A write to ${location} is under way or has died, so queries may see extra rows.`;
    warn('WRITE_UNSETTLED', `${message} "s3-dataset recover" settles one that has died.`);
  }
  return placePartitions(partitions, table, emptyAsNull);
}

/**
 * Those whose registered folder holds no data. Each is looked at afresh: a given list may be only
 * what one write touched, and a listing misses what was written since or lies elsewhere.
 */
async function withoutData<Item>(
  job: SyncJob,
  items: readonly Item[],
  partitionOf: (item: Item) => PartitionInput,
): Promise<Item[]> {
  if (items.length === 0) return [];
  const s3 = await job.connectS3();
  const locations = items.map((item) => locationOf(partitionOf(item)));
  let done = 0;
  const inUse = await mapConcurrently(
    locations,
    job.entry.connection.concurrency,
    async (location) => {
      const isKept = !isS3Url(location) || (await holdsData(s3, location));
      s3.onProgress?.({ phase: 'checking', done: ++done, total: items.length, unit: 'folders' });
      return isKept;
    },
  );
  const kept = locations.filter((_, index) => inUse[index]);
  // A given list usually leaves out partitions that have data, so that needs no warning.
  if (kept.length > 0 && !job.partitions) {
    const message = 'Partitions that still have data elsewhere stay as they are registered';
    job.warn('PARTITION_KEPT', `${message}: ${kept.length}, such as ${kept[0]}.`);
  }
  return items.filter((_, index) => !inUse[index]);
}

/** Returns those that were added. One that another writer has just put elsewhere joins `move`. */
async function register(
  { entry, table }: SyncJob,
  add: readonly Placement[],
  move: PartitionPlan['move'],
): Promise<Placement[]> {
  const inputs = add.map((placement) => newPartition(placement, table));
  const overtaken = new Set(await writePartitions(entry, 'create', inputs));
  const wasOvertaken = (_: Placement, index: number) => overtaken.has(inputs[index] ?? {});
  const contested = add.filter(wasOvertaken);
  const registered = await lookUpPartitions(
    entry,
    contested.map(({ values }) => values),
  );
  for (const item of planPartitions(contested, registered).move) move.push(item);
  return add.filter((placement, index) => !wasOvertaken(placement, index));
}

/** Other files are there now, so the statistics of the old ones go and the table's settings apply. */
async function relocate(
  { entry, table }: SyncJob,
  move: PartitionPlan['move'],
): Promise<PartitionInput[]> {
  const inputs = move.map(({ registered, location }) =>
    newPartition({ values: registered.Values ?? [], location }, table),
  );
  await writePartitions(entry, 'create', await writePartitions(entry, 'update', inputs));
  return inputs;
}

function describer(
  table: TableInput,
): (values: string[] | undefined, location: string) => Partition {
  const keys = lowerCaseNames(table.PartitionKeys);
  return (values = [], location) => {
    const pairs = keys.map((key, index) => [
      key,
      values[index] === HIVE_NULL ? null : values[index],
    ]);
    return { values: Object.fromEntries(pairs), location };
  };
}
