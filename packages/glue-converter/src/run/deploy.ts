import type { Table, TableInput } from '@aws-sdk/client-glue';
import { optionName } from '@lakekit/metadata/internal/runtime';
import type { CatalogEntry } from '../catalog/catalog.ts';
import { backOff, isAwsError, MAX_ATTEMPTS } from '../catalog/failures.ts';
import { hasPartitions } from '../catalog/read-partitions.ts';
import type { Definition } from '../convert/definition.ts';
import { GlueError } from '../errors.ts';
import { lowerCaseNames } from '../names.ts';
import { diffTables, formatChanges, type TableChange } from '../plan/changes.ts';
import { mergeTable, tableInputOf } from '../plan/merge.ts';
import { assertPlainTable } from '../plan/protected-tables.ts';
import { recreateTable } from './recreate.ts';
import { concernsPartitions, updateTable } from './update.ts';

export type IfExists = 'update' | 'recreate' | 'fail';

export interface DeployJob {
  readonly entry: CatalogEntry;
  readonly definition: Definition;
  readonly ifExists: IfExists;
  readonly dryRun: boolean;
  readonly skipArchive: boolean;
  readonly allowMove: boolean;
  readonly keepColumns: boolean;
  readonly removeProperties: readonly string[];
  /** Throws if the table may not be pointed at its location. */
  readonly checkLocation: () => Promise<void>;
}

export interface Deployment {
  /** Only a dry run gives `refused`, where a real one throws `CHANGE_REFUSED`. */
  readonly action: 'created' | 'updated' | 'recreated' | 'unchanged' | 'refused';
  readonly changes: readonly TableChange[];
  /** How many registered partitions were given the new columns or SerDe. */
  readonly partitionsUpdated: number;
  readonly table: TableInput;
}

export function isNew({ action }: Deployment): boolean {
  return action === 'created' || action === 'recreated';
}

/** Reads, plans and writes, and starts again whenever another writer has come between. */
export async function deployTable(job: DeployJob): Promise<Deployment> {
  const { entry } = job;
  let old = await entry.findTable();
  const firstSeen = new Set(lowerCaseNames(old?.StorageDescriptor?.Columns));
  // A column that another writer adds while we work is not one that the schema has dropped.
  const keepsColumn = (name: string) => job.keepColumns || !firstSeen.has(name);
  for (let attempt = 1; ; attempt++) {
    try {
      return await (old ? deployOver(job, old, keepsColumn) : create(job));
    } catch (cause) {
      const isRace = ['ConcurrentModificationException', 'AlreadyExistsException'].some((code) =>
        isAwsError(cause, code),
      );
      if (!isRace) throw cause;
      if (attempt === MAX_ATTEMPTS) throw contended(entry, cause);
    }
    await backOff(attempt, entry.connection.signal);
    old = await entry.findTable();
  }
}

async function create({
  entry,
  definition,
  dryRun,
  checkLocation,
}: DeployJob): Promise<Deployment> {
  const table = definition.input.TableInput;
  await checkLocation();
  if (!dryRun) await entry.createTable(table);
  return { action: 'created', changes: [], partitionsUpdated: 0, table };
}

async function deployOver(
  job: DeployJob,
  old: Table,
  keepsColumn: (name: string) => boolean,
): Promise<Deployment> {
  const { entry, definition, dryRun } = job;
  if (job.ifExists === 'fail') throw exists(entry);
  assertPlainTable(old, entry.label);
  const before = tableInputOf(old);
  if (job.ifExists === 'recreate') return recreate(job, before);
  const table = mergeTable(before, definition, {
    keepsColumn,
    removeProperties: job.removeProperties,
  });
  const changes = diffTables(before, table);
  const plan = { changes, partitionsUpdated: 0, table };
  if (changes.length === 0) return { ...plan, action: 'unchanged' };
  const isPartitioned = (before.PartitionKeys ?? []).length > 0;
  const blockers = changes.filter((change) => change.invalidatesPartitions);
  if (isPartitioned && blockers.length > 0 && (await hasPartitions(entry))) {
    if (dryRun) return { ...plan, action: 'refused' };
    throw refused(entry, blockers);
  }
  const move = changes.find(({ aspect }) => aspect === 'location');
  if (move && !job.allowMove) {
    if (dryRun) return { ...plan, action: 'refused' };
    throw moveRefused(entry, move);
  }
  if (move) await job.checkLocation();
  if (dryRun) return { ...plan, action: 'updated' };
  const partitionsUpdated = await updateTable(entry, {
    before,
    after: table,
    versionId: old.VersionId,
    skipArchive: job.skipArchive,
    concernsPartitions: isPartitioned && changes.some(concernsPartitions),
  });
  return { ...plan, action: 'updated', partitionsUpdated };
}

async function recreate(
  { entry, definition, dryRun, checkLocation }: DeployJob,
  old: TableInput,
): Promise<Deployment> {
  const table = definition.input.TableInput;
  await checkLocation();
  if (!dryRun) await recreateTable(entry, old, table);
  return { action: 'recreated', changes: diffTables(old, table), partitionsUpdated: 0, table };
}

function exists({ label }: CatalogEntry): GlueError {
  const remedy = 'Leave out ifExists (--if-exists) to update it in place.';
  return new GlueError('TABLE_EXISTS', `${label} exists already.`, remedy, {
    details: { table: label },
  });
}

function contended({ label }: CatalogEntry, cause: unknown): GlueError {
  const problem = `Other writers changed ${label} during each of ${MAX_ATTEMPTS} attempts.`;
  return new GlueError('TABLE_CONTENDED', problem, 'Run it again.', { cause });
}

function refused({ label }: CatalogEntry, changes: readonly TableChange[]): GlueError {
  return new GlueError(
    'CHANGE_REFUSED',
    `${label} has registered partitions, which this would invalidate:\n${formatChanges(changes)}`,
    "Nothing was changed. If the files have changed too, use ifExists: 'recreate' " +
      '(--if-exists recreate) and register the partitions again.',
    { details: { table: label, changes } },
  );
}

/** Another location is more often another table of the same name than a table that has moved. */
function moveRefused({ label }: CatalogEntry, move: TableChange): GlueError {
  return new GlueError(
    'CHANGE_REFUSED',
    `${label} would show other files: its ${move.message}.`,
    `Nothing was changed. Give the new table its own name, or use ${optionName('allowMove', true)} to move this one.`,
    { details: { table: label, changes: [move] } },
  );
}
