import { identifier, identifiers, type Sql, sql } from '@lakekit/metadata/sql';
import { latestTable, unmatchedTable } from '../model/tables.ts';
import { contentColumns, type MappedTable, namesOf } from '../model/warehouse.ts';
import { nullKeyCheck, overflowChecks } from './checks.ts';
import { ambiguityCheck, grainConflicts, keptConditions } from './conflicts.ts';
import { allOf, anyOf, equalOn, whereAll } from './expressions.ts';
import { keepMovedVersions, versions } from './history.ts';
import type { LookupPlan } from './lookup.ts';
import { deleteStale, deleteUsing, insertMissing, isUnknown, updateChanged } from './merge.ts';
import { pickRows, UNTIMED_DELETION } from './rules.ts';
import { matchesOf, type TablePlan } from './source-rows.ts';
import { check, drop, type PlanContext, type Step, tableIn, workTable } from './step.ts';

const PICKED = identifier('_picked');
const VERSIONS = identifier('_versions');

/**
 * Which stored rows the candidates replace. `empty` and `none` only add rows, to an empty and to a
 * filled table. A work table names the keys whose rows are replaced.
 */
export type Replaced =
  'empty' | 'none' | 'all' | { readonly keys: Sql; readonly mayDelete: boolean };

/** Applies the table's rule to `candidates`, checks the result, and writes the rows that differ. */
export function storeRows(
  context: PlanContext,
  plan: TablePlan,
  candidates: Sql,
  replaced: Replaced,
): Step[] {
  const { table } = plan;
  const isHistory = table.rule.kind === 'history';
  const rows = isHistory ? VERSIONS : keptRows(plan);
  const isKept = allOf([sql`true`, ...keptConditions(plan)]);
  const span = replaced === 'empty' ? undefined : PICKED;
  return [
    ...workTable(PICKED, pickRows(plan, candidates, context.dialect)),
    ...checkPicked(context, plan),
    ...countPicked(plan),
    ...(isHistory ? workTable(VERSIONS, versions(table, PICKED, isKept, context.dialect)) : []),
    ...replaceStored(context, plan, rows, replaced),
    ...insertMissing(context, table, rows, span, grainConflicts(context, plan)),
    ...noteLatest(context, table, replaced),
    ...[PICKED, ...(isHistory ? [VERSIONS] : [])].map(drop),
  ];
}

/** Rows that are equal in every column are one fact, as when a file is delivered twice. */
function keptRows(plan: TablePlan): Sql {
  const { table } = plan;
  // With the grain first, one sort serves this and the numbering of surrogate keys.
  const names = new Set([...table.key, ...namesOf(contentColumns(table))]);
  const select = table.rule.kind === 'none' ? sql`select distinct` : sql`select`;
  return sql`(${select} ${identifiers([...names])} from ${PICKED}${whereAll(keptConditions(plan))})`;
}

/** The picked rows that reach a lookup: neither deleted, nor dropped by a lookup before it. */
function reaching({ table, lookups }: TablePlan, { number }: LookupPlan, condition: Sql): Sql {
  const isKept = keptConditions({ table, lookups: lookups.slice(0, number - 1) });
  return sql`from ${PICKED} as r${whereAll([condition, ...isKept])}`;
}

function checkPicked(context: PlanContext, plan: TablePlan): Step[] {
  const { table } = plan;
  const key = identifiers(table.key);
  const steps = overflowChecks(table, PICKED);
  if (table.deletedWhen) steps.push(nullKeyCheck(table, PICKED));
  if (table.rule.kind === 'history') {
    const failure = `These rows of ${table.name} have no time for its history. Leave them out with "where"`;
    steps.push(check(failure, sql`select ${key} from ${PICKED} where "_at" is null`));
  }
  if (table.rule.kind === 'latest' && table.deletedWhen) {
    const failure = `These deletions from ${table.name} have no time, so their order is unknown`;
    steps.push(check(failure, sql`select ${key} from ${PICKED} where ${UNTIMED_DELETION}`));
  }
  const clash = isUnknown(context, table, 'r');
  if (clash) {
    const failure = `A row of ${table.name} has the key of its unknown member. Give "unknown" another`;
    steps.push(check(failure, sql`select ${key} from ${PICKED} as r where ${clash}`));
  }
  return [...steps, ...plan.lookups.flatMap((lookup) => checkLookup(context, plan, lookup))];
}

function checkLookup(context: PlanContext, plan: TablePlan, one: LookupPlan): Step[] {
  const { owner, lookup } = one;
  const key = identifiers(owner.key);
  const matches = identifier(matchesOf(one));
  const missed = reaching(plan, one, sql`${matches} = 0`);
  const failure = `The lookup "${lookup.name}" finds nothing in ${lookup.target.name} for these rows of ${owner.name}`;
  const note = sql`insert into ${tableIn(context, unmatchedTable(owner).name)} ("_lookup", ${key})
select ${lookup.name}, ${key} ${missed}`;
  const ambiguous = sql`select ${key} ${reaching(plan, one, sql`${matches} > 1`)}`;
  return [
    ...(lookup.takesLeast ? [] : [ambiguityCheck(context, one, ambiguous)]),
    lookup.unmatched === 'fail' ? check(failure, sql`select ${key} ${missed}`) : { sql: note },
  ];
}

function countPicked(plan: TablePlan): Step[] {
  const { table, lookups } = plan;
  const ties = [
    ...('at' in table.rule ? [sql`"_tied" = 1`] : []),
    ...lookups
      .filter(({ lookup }) => lookup.takesLeast && !lookup.closest)
      .map((lookup) => sql`${identifier(matchesOf(lookup))} > 1`),
  ];
  const count = (conditions: Sql[]) => sql`select count(*) from ${PICKED}${whereAll(conditions)}`;
  const steps: Step[] = ties.length > 0 ? [{ sql: count([anyOf(ties)]), counter: 'ties' }] : [];
  if (table.rule.kind === 'none')
    steps.push({ sql: count(keptConditions(plan)), counter: 'resolved' });
  return steps;
}

function replaceStored(
  context: PlanContext,
  { table, references }: TablePlan,
  rows: Sql,
  replaced: Replaced,
): Step[] {
  if (replaced === 'empty' || replaced === 'none') return [];
  const { keys, mayDelete = true } = replaced === 'all' ? {} : replaced;
  const steps = [
    ...keepMovedVersions(context, table, rows),
    ...(mayDelete ? deleteStale(context, table, rows, { references, keys }) : []),
  ];
  if (table.kind === 'dimension') return [...steps, ...updateChanged(context, table, rows)];
  if (table.rule.kind !== 'none') return steps;
  const scope = keys ? sql`\njoin ${keys} as k on ${equalOn(table.key, 't', 'k')}` : sql``;
  const retained = sql`select count(*) from ${tableIn(context, table.name)} as t${scope}`;
  return [...steps, { sql: retained, counter: 'retained' }];
}

function noteLatest(context: PlanContext, table: MappedTable, replaced: Replaced): Step[] {
  const latest = latestTable(table);
  if (!latest) return [];
  const names = identifiers(namesOf(latest.columns));
  const insert = sql`insert into ${tableIn(context, latest.name)} (${names})\nselect ${names} from ${PICKED}`;
  if (typeof replaced !== 'object') return [{ sql: insert }];
  return [{ sql: deleteUsing(context, latest.name, replaced.keys, table.key) }, { sql: insert }];
}
