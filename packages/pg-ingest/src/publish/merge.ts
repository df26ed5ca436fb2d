import {
  identifier,
  identifiers,
  join,
  type Sql,
  sql,
  tableIdentifier,
} from '@lakekit/metadata/sql';
import { isOpaque } from '../convert/value-type.ts';
import type { LoadPlan, Table } from '../plan/load-plan.ts';
import type { Assignment } from '../plan/updates.ts';
import { fitName } from '../values/names.ts';
import { type LoadJob, NOTHING, type Outcome } from './job.ts';
import { removeMissing } from './missing.ts';
import { applyToRows } from './refused-rows.ts';
import { markAsStaging, ROW, sameKey, stagedValue } from './staging.ts';
import { currentRows } from './table.ts';

const IS_NEW = identifier('pg-ingest new');

/** Inserts staged rows, or those of them that meet a condition, as new. */
export function insertRows(job: LoadJob, from: Table, validFrom: string, only: Sql = sql`true`) {
  const { plan } = job;
  const values = plan.inserts.map((insert) => stagedValue(insert.from, 's'));
  // Rows that several connections staged are not in file order, which generated ids should follow.
  const hasSequence = plan.lacking.some(
    (column) => column.identity || column.default?.includes('nextval'),
  );
  const order = hasSequence ? sql`order by s.${ROW}` : sql``;
  const insert = insertInto(
    plan,
    plan.inserts.map(({ name }) => name),
    values,
    validFrom,
  );
  const statement = (rows: Sql) =>
    sql`${insert} from ${tableIdentifier(from)} s where ${only} and ${rows} ${order}`;
  return applyToRows(job, { from, statement, isKnownToFail: job.hasRefusedInsert });
}

function insertInto(
  plan: LoadPlan,
  names: readonly string[],
  values: readonly Sql[],
  validFrom: string,
): Sql {
  const isHistory = plan.onChange === 'history';
  const columns = identifiers([...names, ...(isHistory ? ['valid_from', 'is_current'] : [])]);
  const all = join([...values, ...(isHistory ? [sql`${validFrom}::timestamptz`, sql`true`] : [])]);
  return sql`insert into ${tableIdentifier(plan.target)} (${columns}) overriding system value select ${all}`;
}

export function isMerge({ target, mode }: LoadPlan): boolean {
  return target.existing !== undefined && mode === 'keyed';
}

/** Holds the staged rows that are new, or differ from their stored row. */
export function changesTable({ staging }: LoadJob): Table {
  return { schema: staging.schema, name: fitName(staging.name, '_changes') };
}

/** Compares staging with the table once, and then touches only the rows that differ. */
export async function mergeRows(job: LoadJob, staged: number, asOf: string): Promise<Outcome> {
  const { transaction, plan, staging } = job;
  const changes = changesTable(job);
  const table = tableIdentifier(changes);
  const fill = job.repeatsPlan ? sql`insert into ${table}` : sql`create unlogged table ${table} as`;
  const { rowCount: differing } = await transaction.query(
    sql`${fill} ${findChanges(plan, staging)}`,
  );
  if (!job.repeatsPlan && !job.isLastStep)
    await transaction.query(markAsStaging(changes, plan.target));
  const key = identifiers(plan.key.map(({ name }) => name));
  await transaction.query(sql`analyze ${table} (${key}, ${ROW}, ${IS_NEW})`);
  const { removed, updates, inserts } = await applyChanges(job, changes, asOf);
  const applied = updates.count + updates.refused.length + inserts.count + inserts.refused.length;
  return {
    ...NOTHING,
    ...removed,
    inserted: inserts.count,
    updated: updates.count,
    unchanged: staged - differing,
    dropped: differing - applied,
  };
}

/**
 * Rows go before others come, which frees their unique values. Where rows refer to each other it is
 * the other way round: a row may move to a new parent, and away from one whose removal cascades.
 */
async function applyChanges(job: LoadJob, changes: Table, asOf: string) {
  const insert = () => insertRows(job, changes, asOf, sql`s.${IS_NEW}`);
  if (await refersToItself(job)) {
    const inserts = await insert();
    const updates = await updateRows(job, changes, asOf);
    return { inserts, updates, removed: await removeMissing(job, asOf, inserts.count) };
  }
  const removed = await removeMissing(job, asOf, 0);
  const updates = await updateRows(job, changes, asOf);
  return { removed, updates, inserts: await insert() };
}

async function refersToItself({ transaction, plan }: LoadJob): Promise<boolean> {
  const { rowCount } = await transaction.query(
    sql`select from pg_constraint
      where conrelid = to_regclass(${tableIdentifier(plan.target).toText()}) and confrelid = conrelid`,
  );
  return rowCount > 0;
}

async function updateRows(job: LoadJob, changes: Table, asOf: string) {
  const { plan } = job;
  if (plan.updates.length === 0) return { count: 0, refused: [] };
  const change = plan.onChange === 'history' ? addVersions : overwrite;
  const statement = (rows: Sql) => change(plan, changes, sql`not s.${IS_NEW} and ${rows}`, asOf);
  return applyToRows(job, { from: changes, statement });
}

function findChanges(plan: LoadPlan, staging: Table): Sql {
  const isNew = sql`${identifier('t', plan.key[0]?.name ?? '')} is null`;
  // A row that comes again in another file has not changed.
  const compared = plan.updates.filter(({ from }) => !from.isFileName);
  return sql`select s.*, ${isNew} as ${IS_NEW} from ${tableIdentifier(staging)} s
    left join ${tableIdentifier(plan.target)} t on ${sameKey(plan)} and ${currentRows(plan)}
    where s.${ROW} > 0 and (${join([isNew, ...compared.map(differs)], sql` or `)})`;
}

/** Values are compared in their type, but for types such as json that may have no equality. */
function differs({ name, from }: Assignment): Sql {
  const asText = isOpaque(from.conversion.type) ? sql`::text` : sql``;
  return sql`${stagedValue(from, 's')}${asText} is distinct from ${identifier('t', name)}${asText}`;
}

function overwrite(plan: LoadPlan, changes: Table, rows: Sql): Sql {
  const assignments = plan.updates.map(
    ({ name, from }) => sql`${identifier(name)} = ${stagedValue(from, 's')}`,
  );
  return sql`update ${tableIdentifier(plan.target)} t set ${join(assignments)}
    from ${tableIdentifier(changes)} s where ${sameKey(plan)} and ${rows}`;
}

/** Closes the current version, and carries into the next whatever the input does not change. */
function addVersions(plan: LoadPlan, changes: Table, rows: Sql, asOf: string): Sql {
  const { existing } = plan.target;
  const isSurrogate = (name: string) =>
    existing?.uniqueKeys.some((key) => key.length === 1 && key[0] === name);
  const lacking = plan.lacking.filter(({ name, identity }) => !identity && !isSurrogate(name));
  const updated = plan.updates.map(({ name }) => name);
  const carried = [...plan.columns.filter(({ isStored }) => isStored), ...lacking]
    .map(({ name }) => name)
    .filter((name) => !updated.includes(name));
  const values = [
    ...carried.map((name) => identifier('t', name)),
    ...plan.updates.map(({ from }) => stagedValue(from, 's')),
  ];
  const names = [...carried, ...updated];
  return sql`with closed (${identifiers(names)}) as (
      update ${tableIdentifier(plan.target)} t set valid_to = ${asOf}::timestamptz, is_current = false
      from ${tableIdentifier(changes)} s where ${sameKey(plan)} and t.is_current and ${rows}
      returning ${join(values)})
    ${insertInto(
      plan,
      names,
      names.map((name) => identifier(name)),
      asOf,
    )} from closed`;
}
