import { digestsTable } from '../model/tables.ts';
import { mappedTablesOf, type Warehouse } from '../model/warehouse.ts';
import type { Changes } from '../plan/changes.ts';
import { recordFiles } from '../plan/control.ts';
import { isForgotten, type LoadedFile } from '../plan/files.ts';
import { afterCopy, beforeCopy, type Delta } from '../plan/landing.ts';
import { checkOverwritten, keepOverwritten, type Overwrite } from '../plan/overwrites.ts';
import { checkTiesWithPassedRows } from '../plan/passed-rows.ts';
import type { Step } from '../plan/step.ts';
import { type Connected, runStage } from './execute.ts';
import { refuseForgottenRows, withDigest } from './forgotten-files.ts';
import type { Copied, CopyJob, Landing, LandOptions } from './landing-job.ts';
import { findMoved } from './moved-files.ts';
import { findShortFiles, findShrunkSource, refuseEmptySnapshots } from './removal.ts';
import type { SourcePlan } from './source-plan.ts';

/** Starts loading Arrow. A failure shows when it is needed. */
export function preloadReaders(): void {
  import('./stream-files.ts').catch(() => {});
}

/** Brings a source's landing table and its records in `dwh_files` up to date with its files. */
export async function landFiles(
  connected: Connected,
  { warehouse, changes }: { warehouse: Warehouse; changes: Changes },
  plan: SourcePlan,
  options: LandOptions,
): Promise<Landing> {
  const { session, context } = connected;
  const { input, loaded, files, isWhole, startsEmpty } = plan;
  const { source } = input;
  const isChanged = files.toLoad.length + files.goneIds.length > 0;
  const { firstNewId } = files;
  const delta: Delta = {
    source,
    isWhole,
    isChanged,
    hasGoneRows: false,
    firstNewId,
    files: loaded,
  };
  const refuseEmpty = async (fresh: readonly LoadedFile[]) => {
    if (!options.allowRemoval) await refuseEmptySnapshots(connected, warehouse, plan, delta, fresh);
  };
  if (!isWhole && !isChanged) {
    await refuseEmpty([]);
    return { delta, rows: 0, mayHaveLostRows: false, emptied: [] };
  }
  const run = (steps: Step[]) => runStage(session, { label: `landing ${source.name}`, steps });

  await run(beforeCopy(context, delta));
  const job = {
    ...connected,
    input,
    delta,
    files: files.toLoad,
    keptApart: new Set(source.mode === 'mirror' ? files.reloaded.map(({ url }) => url) : []),
    startsEmpty,
    needsFileOfRow: needsFileOfRow(warehouse, plan),
    options,
  };
  const copied = await copyFiles(job);
  const fresh = withoutKnown(copied.files, loaded);
  await refuseEmpty(fresh);
  if (!options.allowForgotten) await refuseForgottenRows(job, fresh);
  const forgotten = plan.forgotten ? [await withDigest(job, plan.forgotten)] : [];
  const goneIds = [...files.goneIds, ...(await findMoved(job, copied.files, plan.vanished))];
  const { emptied, cutRows } = await findShortFiles(connected, plan, delta, copied.files);
  const overwrite = options.allowRemoval ? undefined : overwriteOf(plan, delta, changes);
  const { deleted = 0 } = await run([
    ...checkTiesWithPassedRows(context, warehouse, delta, fresh),
    ...(overwrite ? keepOverwritten(context, overwrite) : []),
    ...afterCopy(context, delta, goneIds),
    ...(overwrite ? checkOverwritten(context, warehouse, overwrite) : []),
    ...recordFiles(context, {
      table: source.table,
      gone: startsEmpty ? 'all' : goneIds,
      loaded: [...copied.files, ...forgotten],
      at: new Date(),
    }),
  ]);
  const gone = new Set(goneIds);
  const kept = loaded.filter(({ id }) => !gone.has(id));
  return {
    delta: { ...delta, hasGoneRows: gone.size > 0, files: [...kept, ...copied.files] },
    rows: copied.rows,
    mayHaveLostRows: files.changed.length + files.removed.length > 0,
    hasCutFiles: cutRows > 0,
    emptied: [
      ...emptied,
      ...(await findShrunkSource(connected, warehouse, source, deleted - copied.rows, cutRows)),
    ],
  };
}

function needsFileOfRow(warehouse: Warehouse, { input, loaded }: SourcePlan): boolean {
  const fed = mappedTablesOf(warehouse).filter(({ source }) => source.name === input.source.name);
  return loaded.some(isForgotten) || fed.some((table) => 'at' in table.rule || digestsTable(table));
}

/** Leaves out the files that are only read again, as in a full refresh. */
function withoutKnown(copied: readonly LoadedFile[], loaded: readonly LoadedFile[]): LoadedFile[] {
  const known = new Set(loaded.map(({ url, version }) => `${version} ${url}`));
  return copied.filter(({ url, version }) => !known.has(`${version} ${url}`));
}

async function copyFiles(job: CopyJob): Promise<Copied> {
  if (job.files.length === 0) return { rows: 0, files: [] };
  const { copyIn } = job.session;
  if (copyIn) return (await import('./stream-files.ts')).streamFiles(job, copyIn);
  return (await import('./copy-from-s3.ts')).copyFromS3(job);
}

function overwriteOf(
  { files }: SourcePlan,
  delta: Delta,
  { stored }: Changes,
): Overwrite | undefined {
  const { mode, onChangedFile } = delta.source;
  if (mode !== 'log' || onChangedFile || files.changed.length === 0) return undefined;
  return { delta, files: files.changed, storedTables: new Set(stored.fingerprints.keys()) };
}
