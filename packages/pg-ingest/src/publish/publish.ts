import { serverReportOf } from '@lakekit/metadata/postgres';
import { identifier, type Sql, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { isOpaque } from '../convert/value-type.ts';
import type { Table } from '../plan/load-plan.ts';
import { type LoadJob, NOTHING, type Outcome, type SideTask } from './job.ts';
import { failAtCopiedRow, isRowError } from './refused-rows.ts';
import { dropSuperseded } from './row-order.ts';
import { clearStaging, copyRows, createStaging, ROW, stage, stagingSession } from './staging.ts';
import {
  columnDefinition,
  commentStatements,
  hasTriggers,
  keyStatement,
  prepareTable,
  runAll,
} from './table.ts';
import { throughStaging } from './through-staging.ts';
import { refuseUnorderedRepeats } from './unordered-input.ts';

const UNIQUE_VIOLATION = '23505';

/**
 * Brings the rows into the table. Where they need not be compared with stored ones they are
 * written only once, and go through staging only if the database refuses one, to find out which.
 *
 * @param asOf When new versions start.
 */
export async function publish(job: LoadJob, asOf: string, sideTask: SideTask): Promise<Outcome> {
  const { transaction, plan } = job;
  const shortcut = chooseShortcut(job);
  if (!shortcut) return throughStaging(job, asOf, sideTask);
  const isDirect = shortcut === copyDirectly;
  // Outside the savepoint, so that a second attempt need not repeat it.
  if (isDirect) await sideTask(job.options.signal);
  try {
    return await transaction.savepoint(() => shortcut(job, sideTask));
  } catch (error) {
    if (!isRowError(error)) throw error;
    if (isDirect) await failAtCopiedRow(job, error);
    else await clearStaging(transaction, stagingSession(job), plan.target);
    // A row that is left out as unreadable may have been the only bad one.
    const hasRefusedInsert = isDirect && job.rejects.max === 0;
    return throughStaging({ ...job, hasRefusedInsert }, asOf, isDirect ? async () => {} : sideTask);
  }
}

function chooseShortcut({ plan, options, orderDoubt, hasIdleLimit }: LoadJob) {
  const { existing } = plan.target;
  if (plan.onChange === 'history' || plan.onChange === 'shadow') return undefined;
  if (plan.orderBy || plan.deletedWhen || orderDoubt) return undefined;
  if (!existing)
    return plan.key.some(({ conversion }) => isOpaque(conversion.type)) || plan.missing !== 'keep'
      ? undefined
      : adoptStaging;
  // A client that stalls in a COPY would keep readers out for longer than the server's limit allows.
  const blocksReaders = plan.mode === 'replace' || plan.added.length + plan.widened.length > 0;
  if (hasIdleLimit && blocksReaders) return undefined;
  const isPlain = plan.key.length === 0 && plan.columns.length > 0 && !existing.rowSecurity;
  return isPlain && (options.jobs ?? 1) === 1 ? copyDirectly : undefined;
}

/** A new table is its staging table under another name. Its key is built last, which is faster. */
async function adoptStaging(job: LoadJob, sideTask: SideTask): Promise<Outcome> {
  const { transaction, plan, staging } = job;
  const isKeyed = plan.key.length > 0;
  const table = tableIdentifier(plan.target);
  await createStaging(
    job,
    [...plan.added.map(columnDefinition), ...(isKeyed ? [sql`${ROW} bigint`] : [])],
    true,
  );
  const staged = await stage(job, isKeyed, sideTask);
  await runAll(transaction, [
    ...moveStatements(staging, plan.target),
    sql`comment on table ${table} is null`,
    ...commentStatements(plan),
  ]);
  if (!isKeyed) return { ...NOTHING, inserted: staged };
  const superseded = await addKey(job);
  await transaction.query(sql`alter table ${table} drop column ${ROW}`);
  return { ...NOTHING, inserted: staged - superseded, superseded };
}

function moveStatements(from: Table, to: Table): Sql[] {
  const move = sql`alter table ${tableIdentifier(from)} set schema ${identifier(to.schema)}`;
  const rename = sql`alter table ${identifier(to.schema, from.name)} rename to ${identifier(to.name)}`;
  return from.schema === to.schema ? [rename] : [move, rename];
}

/** Most files have no key twice, and building the index is the fastest way to learn that. */
async function addKey(job: LoadJob): Promise<number> {
  const { transaction, plan } = job;
  const statement = keyStatement(plan.target, plan);
  try {
    await transaction.savepoint(() => transaction.query(statement));
    return 0;
  } catch (error) {
    if (serverReportOf(error)?.sqlState !== UNIQUE_VIOLATION) throw error;
  }
  const adopted = { ...job, staging: plan.target };
  await refuseUnorderedRepeats(adopted);
  const superseded = await dropSuperseded(adopted);
  await transaction.query(statement);
  return superseded;
}

async function copyDirectly(job: LoadJob): Promise<Outcome> {
  const { plan, files, rejects } = job;
  const deleted = await prepareTable(job);
  const inserted = await copyRows(job, plan.target, 0, false);
  const rows = files.reduce((sum, file) => sum + file.read - file.skipped, -rejects.all.length);
  // COPY does not count a row that a trigger drops, and nothing else may be missing.
  const dropped = inserted < rows && (await hasTriggers(job)) ? rows - inserted : 0;
  return { ...NOTHING, inserted, dropped, deleted };
}
