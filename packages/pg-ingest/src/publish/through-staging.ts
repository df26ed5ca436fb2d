import {
  identifier,
  identifiers,
  join,
  type Sql,
  sql,
  tableIdentifier,
} from '@lakekit/metadata/sql';
import { isOpaque } from '../convert/value-type.ts';
import { KeyFilter } from '../copy/key-filter.ts';
import { relationOf } from '../store/ledger.ts';
import { applyDeletions } from './deletions.ts';
import { findLaterVersion, indexVersions } from './history.ts';
import { type LoadJob, NOTHING, type Outcome, type SideTask } from './job.ts';
import { changesTable, insertRows, isMerge, mergeRows } from './merge.ts';
import { applyToRows } from './refused-rows.ts';
import {
  dropSuperseded,
  refuseDisagreeingFiles,
  refuseDoubtfulChanges,
  refuseSeveralSnapshots,
  setAsideOutdated,
} from './row-order.ts';
import { createStaging, ROW, stage, stagedColumns, stagedValue } from './staging.ts';
import { keyStatement, prepareTable, runAll } from './table.ts';
import { refuseUnorderedRepeats } from './unordered-input.ts';

const MAX_DELETED_BYTES = 64 * 1024;

/** Stages the rows with their numbers, so that each can be compared, or blamed. */
export async function throughStaging(
  job: LoadJob,
  asOf: string,
  sideTask: SideTask,
): Promise<Outcome> {
  const { transaction, plan, rejects } = job;
  if (job.repeatsPlan) await emptyWorkTables(job);
  else await createStaging(job, [...stagedColumns(plan.columns), sql`${ROW} bigint`], false);
  const keys = plan.key.length > 0 ? new KeyFilter(plan.key, job.expectedRows) : undefined;
  const copied = await stage({ ...job, keys }, true, sideTask);
  const keysOnly = rejects.all.filter(({ hasKey }) => hasKey).length;
  job.options.onProgress?.({ phase: 'publishing', done: copied, unit: 'rows' });
  const unreadable = await rejectUnreadable(job);
  if (keys?.mayRepeat || plan.missing !== 'keep' || job.repeatsPlan) await analyzeKeys(job);
  if (keys?.mayRepeat) {
    await refuseSeveralSnapshots(job);
    await refuseDisagreeingFiles(job);
    await refuseUnorderedRepeats(job);
  }
  const superseded = keys?.mayRepeat ? await dropSuperseded(job) : 0;
  const outcome = await applyStaged(job, copied - keysOnly - unreadable - superseded, asOf);
  refuseDoubtfulChanges(job, outcome);
  // Each table that is made and dropped holds locks until the commit, and the server has only so many.
  if (job.isLastStep) await transaction.query(sql`drop table ${join(workTablesOf(job))}`);
  return { ...outcome, superseded: superseded + outcome.superseded };
}

function workTablesOf(job: LoadJob): Sql[] {
  const tables = isMerge(job.plan) ? [job.staging, changesTable(job)] : [job.staging];
  return tables.map((table) => tableIdentifier(table));
}

/** A truncation costs as much as a small step. Deleted rows cost nothing at first, but slow each later scan. */
async function emptyWorkTables(job: LoadJob): Promise<void> {
  const { transaction, staging } = job;
  const tables = workTablesOf(job);
  const { rowCount: isLarge } = await transaction.query(
    sql`select where pg_relation_size(${relationOf(staging)}) > ${MAX_DELETED_BYTES}`,
  );
  await runAll(
    transaction,
    tables.map((table) => (isLarge ? sql`truncate ${table}` : sql`delete from ${table}`)),
  );
}

async function applyStaged(job: LoadJob, staged: number, asOf: string): Promise<Outcome> {
  const { transaction, plan } = job;
  const { existing } = plan.target;
  const replaced = job.repeatsPlan ? 0 : await prepareTable(job);
  if (existing && !job.repeatsPlan) await indexVersions(job);
  const outOfOrder = await findLaterVersion(job, asOf);
  // With `orderBy`, an old export that changes nothing may come late.
  if (outOfOrder && !plan.orderBy) throw outOfOrder;
  const outdated = await setAsideOutdated(job);
  const { rows, deletions, ...removed } = await applyDeletions(job, asOf);
  const apply = isMerge(plan) ? mergeRows : insertAll;
  const outcome = await apply(job, staged - outdated - rows, asOf);
  const deleted = replaced + removed.deleted + outcome.deleted;
  const closed = removed.closed + outcome.closed;
  if (outOfOrder && outcome.inserted + outcome.updated + closed > 0) throw outOfOrder;
  if (!existing && plan.key.length > 0) await transaction.query(keyStatement(plan.target, plan));
  if (!existing) await indexVersions(job);
  return { ...outcome, superseded: outdated, deletions, deleted, closed };
}

/** Without statistics the planner takes any column to have 200 different values, and a few rows for hundreds. */
async function analyzeKeys({ transaction, plan, staging }: LoadJob): Promise<void> {
  const key = identifiers(plan.key.map(({ name }) => name));
  await transaction.query(sql`analyze ${tableIdentifier(staging)} (${key}, ${ROW})`);
}

async function insertAll(job: LoadJob, staged: number, asOf: string): Promise<Outcome> {
  if (staged === 0) return NOTHING;
  const { count, refused } = await insertRows(job, job.staging, asOf);
  return { ...NOTHING, inserted: count, dropped: staged - count - refused.length };
}

/** Tries the values that only the database can read. A bad row stays only as its key. */
async function rejectUnreadable(job: LoadJob): Promise<number> {
  const { transaction, plan, staging } = job;
  const table = tableIdentifier(staging);
  const before = job.rejects.all.length;
  for (const column of plan.columns.filter(({ conversion }) => isOpaque(conversion.type))) {
    const statement = (rows: Sql) =>
      sql`select count(${stagedValue(column, 's')}) from ${table} s where ${rows}`;
    const { refused } = await applyToRows(job, { from: staging, statement, column });
    if (refused.length === 0) continue;
    await transaction.query(
      sql`update ${table} set ${identifier(column.name)} = null, ${ROW} = -${ROW} where ${ROW} = any (${refused})`,
    );
  }
  return job.rejects.all.length - before;
}
