import { identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { latestTable, summarisesSource, unmatchedTable } from '../model/tables.ts';
import { allColumns, closesMissing, type MappedTable, namesOf } from '../model/warehouse.ts';
import { nullKeyCheck, overflowChecks } from './checks.ts';
import { landedRows, noteDigests } from './digests.ts';
import { constant, equalOn, unionOf } from './expressions.ts';
import { earlierVersions } from './history.ts';
import { type Delta, earlierRows, goneRows, newRows } from './landing.ts';
import { type ChangedLookup, fillLookup, isTouched, refreshLookup, touchedKeys } from './lookup.ts';
import { deleteUsing, insertMissing, isUnknown } from './merge.ts';
import { pickRows } from './rules.ts';
import { withClosings } from './snapshots.ts';
import { candidateRows, keyRows, keysOf, probedRows, type TablePlan } from './source-rows.ts';
import { drop, type PlanContext, type Step, tableIn, workTable } from './step.ts';
import { storeRows } from './store-rows.ts';

/** Fills an empty table, or makes a filled one equal to what its whole source gives. */
export function buildTable(context: PlanContext, plan: TablePlan, isEmpty: boolean): Step[] {
  const { table, lookups } = plan;
  const { rule } = table;
  const rows = candidateRows(context, plan, landedRows(context, table));
  const candidates = closesMissing(table) ? withClosings(plan, rows) : rows;
  const helpers = [
    ...noteDigests(context, table),
    ...lookups.flatMap((lookup) => fillLookup(context, lookup)),
  ];
  const needsWorkTable = !isEmpty || 'at' in rule || !summarisesSource(table) || table.unknown;
  if (needsWorkTable) {
    return [
      ...helpers,
      ...storeRows(context, plan, candidates, isEmpty ? 'empty' : 'all'),
      ...putUnknownMember(context, table),
    ];
  }
  return [
    ...helpers,
    ...insertMissing(context, table, sql`(\n${pickRows(plan, candidates, context.dialect)}\n)`),
    ...overflowChecks(table, tableIn(context, table.name)),
  ];
}

/** What has changed under a table since the last run. */
export interface Update {
  /** Absent if the table's own source is unchanged. */
  readonly delta: Delta | undefined;
  readonly lookups: readonly ChangedLookup[];
  /** The name for a work table with the keys that are worked out again. The caller drops it. */
  readonly keys: Sql;
}

/** Whether a new source row can only add a row, and never change one. */
function onlyAdds({ rule, deletedWhen }: MappedTable): boolean {
  return (rule.kind === 'none' || rule.kind === 'time') && !deletedWhen;
}

export function reworksKeys(table: MappedTable, { delta, lookups }: Update): boolean {
  return !onlyAdds(table) || lookups.length > 0 || delta?.hasGoneRows === true;
}

function mayDeleteRows(table: MappedTable, { delta }: Update): boolean {
  const dropsRows = table.lookups.some(({ unmatched }) => unmatched === 'drop');
  const replacesRows = table.kind === 'fact' || table.rule.kind === 'history';
  return (
    replacesRows || dropsRows || table.deletedWhen !== undefined || delta?.hasGoneRows === true
  );
}

/**
 * Adds the rows of new files. It also works out again each key that gained or lost a row, or that
 * has a row for which a lookup now has another answer.
 */
export function updateTable(context: PlanContext, plan: TablePlan, update: Update): Step[] {
  const { table } = plan;
  const { delta, lookups, keys } = update;
  if (!reworksKeys(table, update)) {
    return storeRows(context, plan, candidateRows(context, plan, newRows(table.source)), 'none');
  }
  const unmatched = deleteUsing(context, unmatchedTable(table).name, keys, table.key);
  const replaced = { keys, mayDelete: mayDeleteRows(table, update) };
  return [
    ...(delta ? noteDigests(context, table, delta) : []),
    ...lookups.flatMap((lookup) => refreshLookup(context, lookup)),
    ...workTable(keys, keysToRework(context, plan, update)),
    ...(table.rule.kind === 'time' ? [] : [nullKeyCheck(table, keys)]),
    ...(table.lookups.length > 0 ? [{ sql: unmatched }] : []),
    ...storeRows(context, plan, touchedCandidates(context, plan, update), replaced),
    ...lookups.map((lookup) => drop(touchedKeys(lookup))),
  ];
}

function keysToRework(context: PlanContext, plan: TablePlan, { delta, lookups }: Update): Sql {
  const { table } = plan;
  const key = identifiers(table.key);
  const since = continuesHistory(table) ? sql`, "_at"` : sql``;
  const relations = [
    ...(delta && !onlyAdds(table) ? [newRows(table.source)] : []),
    ...(delta?.hasGoneRows ? [goneRows(table.source)] : []),
  ];
  const ofRows = relations.map(
    (relation) => sql`select ${key}${since} from (\n${keyRows(context, table, relation)}\n) as f`,
  );
  // The answers are up to date by now. A row whose way through the chain has changed is found at
  // the first lookup at which it differs, as up to there the old and the new answers agree.
  const earlier = delta ? earlierRows(context, delta) : tableIn(context, table.source.table);
  const ofLookups = lookups.map(
    (lookup) => sql`select ${keysOf(table, 'f')}
from (\n${probedRows(context, plan, earlier, lookup)}\n) as f
join ${touchedKeys(lookup)} as k on ${isTouched(lookup, 'k')}`,
  );
  return sql`select ${key}${continuesHistory(table) ? sql`, min("_at") as "_since"` : sql``}
from (\n${unionOf([...ofRows, ...ofLookups])}\n) as touched
group by ${key}`;
}

/** Whether the stored versions before a key's first changed row can stand for its earlier rows. */
function continuesHistory(table: MappedTable): boolean {
  return table.rule.kind === 'history' && summarisesSource(table);
}

/** As few rows as give the touched keys what all their rows would. */
function touchedCandidates(context: PlanContext, plan: TablePlan, { delta, keys }: Update): Sql {
  const { table } = plan;
  const onKey = equalOn(table.key, 'c', 'k');
  const fresh = candidateRows(context, plan, newRows(table.source));
  const latest = latestTable(table);
  if (latest && !delta?.hasGoneRows)
    return unionOf([fresh, currentWinners(context, table, latest.name, keys)]);
  const all = candidateRows(context, plan, landedRows(context, table));
  const touched = sql`select c.*\nfrom (\n${all}\n) as c\njoin ${keys} as k on ${onKey}`;
  if (continuesHistory(table)) {
    const changed = sql`${touched}\nwhere c."_at" >= k."_since" or c."_at" is null`;
    return unionOf([changed, earlierVersions(context, table, keys)]);
  }
  if (!delta || !onlyAdds(table)) return touched;
  const otherNewRows = sql`select c.*\nfrom (\n${fresh}\n) as c\nleft join ${keys} as k on ${onKey}
where ${identifier('k', table.key[0] ?? '')} is null`;
  return unionOf([touched, otherNewRows]);
}

function currentWinners(context: PlanContext, table: MappedTable, latest: string, keys: Sql): Sql {
  return sql`select ${identifiers(namesOf(table.columns), 't')}, ${identifiers(['_at', FILE_ID], 'w')}
from ${tableIn(context, table.name)} as t
join ${keys} as k on ${equalOn(table.key, 't', 'k')}
join ${tableIn(context, latest)} as w on ${equalOn(table.key, 't', 'w')}`;
}

function putUnknownMember(context: PlanContext, table: MappedTable): Step[] {
  const isMember = isUnknown(context, table, table.name);
  if (!isMember) return [];
  const target = tableIn(context, table.name);
  const columns = allColumns(table);
  const values = columns.map((column) =>
    constant(table.unknown?.get(column.name), column, context.dialect),
  );
  return [
    { sql: sql`delete from ${target} where ${isMember}` },
    {
      sql: sql`insert into ${target} (${identifiers(namesOf(columns))})\nvalues (${join(values)})`,
    },
  ];
}
