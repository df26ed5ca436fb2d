import { type Dialect, identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import { lookupKeys, lookupTable } from '../model/tables.ts';
import {
  type AsOf,
  type Dimension,
  type Lookup,
  type MappedTable,
  namesOf,
} from '../model/warehouse.ts';
import { allOf, asKey, byBytes, dayOf, equalOn, valueSql, whereAll } from './expressions.ts';
import { deleteUsing, notUnknown } from './merge.ts';
import { analyze, drop, type PlanContext, type Step, tableIn, workTable } from './step.ts';

/** One lookup of a table, with what its statements need. */
export interface LookupPlan {
  readonly owner: MappedTable;
  readonly lookup: Lookup;
  /** Counted from 1. It tells the work tables and columns of a table's lookups apart. */
  readonly number: number;
  readonly dimension: Dimension | undefined;
}

/** A lookup whose target has changed in this run. */
export interface ChangedLookup extends LookupPlan {
  /** The target's rows that came, went or changed, with the compared columns. Absent if not known. */
  readonly changedRows: Sql | undefined;
}

const ANSWERS = identifier('_answers');
const SCOPE = identifier('_scope');

export const touchedKeys = ({ number }: LookupPlan) => identifier(`_touched_${number}`);

export function fillLookup(context: PlanContext, plan: LookupPlan): Step[] {
  const { name, columns } = lookupTable(plan.owner, plan.lookup);
  const table = tableIn(context, name);
  const rows = answers(plan, targetRows(context, plan), context.dialect);
  return [
    { sql: sql`insert into ${table} (${identifiers(namesOf(columns))})\n${rows}` },
    analyze(table),
  ];
}

/** Brings the stored answers up to date, and leaves the keys whose answer changed in a work table. */
export function refreshLookup(context: PlanContext, plan: ChangedLookup): Step[] {
  const { lookup, changedRows } = plan;
  const { name, columns } = lookupTable(plan.owner, lookup);
  const table = tableIn(context, name);
  const keys = namesOf(lookupKeys(lookup));
  const all = identifiers(namesOf(columns));
  const among = (scope: Sql, rows: Sql) =>
    sql`select a.*\nfrom ${rows} as a\njoin ${scope} as k on ${equalOn(keys, 'a', 'k')}`;
  const target = targetRows(context, plan);
  const fresh = changedRows ? among(SCOPE, sql`(\n${target}\n)`) : target;
  const stored = changedRows ? sql`(\n${among(SCOPE, table)}\n) as stored` : table;
  const changes = sql`select ${all}
from (select ${all} from ${ANSWERS} union all select ${all} from ${stored}) as both_sides
group by ${all}
having count(*) = 1`;
  const scope =
    changedRows && sql`select distinct ${join(targetKeys(lookup))} from ${changedRows} as t`;
  return [
    ...(scope ? workTable(SCOPE, scope) : []),
    ...workTable(ANSWERS, answers(plan, fresh, context.dialect)),
    ...workTable(touchedKeys(plan), keysOfChanges(lookup, changes)),
    { sql: deleteUsing(context, name, touchedKeys(plan), keys) },
    { sql: sql`insert into ${table} (${all})\n${among(touchedKeys(plan), ANSWERS)}` },
    ...[ANSWERS, ...(scope ? [SCOPE] : [])].map(drop),
  ];
}

/** For a history, also the time from which on a key's answers differ. A version that only got another end is the same up to the earlier one. */
function keysOfChanges(lookup: Lookup, changes: Sql): Sql {
  const keys = identifiers(namesOf(lookupKeys(lookup)));
  if (!lookup.asOf) return sql`select distinct ${keys}\nfrom (\n${changes}\n) as changes`;
  return sql`select ${keys}, min("_since") as "_since"
from (
select ${keys}, case when count(*) = 2 then min("_high") else "_low" end as "_since"
from (\n${changes}\n) as changes
group by ${keys}, ${identifiers(namesOf(lookup.columns))}, "_low"
) as versions
group by ${keys}`;
}

/**
 * The rows of the lookup's table. No value can match two of them, so a join cannot multiply.
 * `_matches` says how many different rows of the target an answer was chosen from.
 */
function answers({ lookup, dimension }: LookupPlan, rows: Sql, dialect: Dialect): Sql {
  if (lookup.closest) return nearestRanges(lookup, rows, dialect);
  const { columns, key, taken } = orderings(lookup, dialect);
  const from = sql`from (\n${rows}\n) as candidates`;
  if (lookup.asOf) return sql`select ${columns}, 1 as "_matches", "_low", "_high"\n${from}`;
  const isUnique = dimension?.key.every((name) =>
    lookup.on.some(({ there }) => there.name === name),
  );
  if (isUnique) return sql`select ${columns}, 1 as "_matches"\n${from}`;
  return sql`select ${columns}, "_matches"
from (
select ${columns}, count(*) over (partition by ${key}) as "_matches",
  row_number() over (partition by ${key} order by ${taken}) as "_rank"
from (select distinct ${columns}\n${from}) as variants
) as ranked
where "_rank" = 1`;
}

function orderings(lookup: Lookup, dialect: Dialect) {
  const keys = lookupKeys(lookup);
  return {
    columns: identifiers(namesOf([...keys, ...lookup.columns])),
    key: join(byBytes(keys, dialect)),
    taken: join(byBytes(lookup.columns, dialect)),
  };
}

function targetKeys({ on }: Lookup): Sql[] {
  return on.map(
    ({ there }, slot) =>
      sql`${asKey(identifier('t', there.name), there)} as ${identifier(`_key_${slot + 1}`)}`,
  );
}

export function targetRows(
  context: PlanContext,
  { lookup, dimension }: LookupPlan,
  others: readonly Sql[] = [],
): Sql {
  const { on, asOf, closest } = lookup;
  const there = (name: string) => identifier('t', name);
  const taken = lookup.columns.map((column) => {
    const value = column.references ? asKey(there(column.from), column) : there(column.from);
    return sql`${dayOf(value, column)} as ${identifier(column.name)}`;
  });
  const range = asOf ? [sql`t."valid_from" as "_low"`, sql`t."valid_to" as "_high"`] : [];
  const number = closest
    ? [sql`cast(${there(closest.there.name)} as double precision) as "_number"`]
    : [];
  const conditions = [
    ...on.map((match) => sql`${there(match.there.name)} is not null`),
    ...(dimension ? notUnknown(context, dimension, 't') : []),
  ];
  return sql`select ${join([...targetKeys(lookup), ...taken, ...range, ...number, ...others])}
from ${tableIn(context, lookup.table)} as t${whereAll(conditions)}`;
}

/**
 * Gives each candidate the numbers that are nearer to it than to its neighbours. A tie, and a fact
 * with no number, go to the candidate with the least values.
 */
function nearestRanges(lookup: Lookup, rows: Sql, dialect: Dialect): Sql {
  const { columns, key, taken } = orderings(lookup, dialect);
  const inOrder = sql`over (partition by ${key} order by "_number")`;
  const flag = (condition: Sql) => sql`case when ${condition} then true else false end`;
  return sql`select ${columns}, 1 as "_matches",
  ("_number" + lag("_number") ${inOrder}) / 2 as "_low",
  ("_number" + lead("_number") ${inOrder}) / 2 as "_high",
  ${flag(sql`"_rank" < lag("_rank") ${inOrder}`)} as "_takes_low",
  ${flag(sql`"_rank" < lead("_rank") ${inOrder}`)} as "_takes_high",
  ${flag(sql`"_rank" = min("_rank") over (partition by ${key})`)} as "_takes_null"
from (
select ${columns}, "_number",
  row_number() over (partition by ${key} order by ${taken}, "_number") as "_rank",
  row_number() over (partition by ${key}, "_number" order by ${taken}) as "_twin",
  count("_number") over (partition by ${key}) as "_numbers"
from (\n${rows}\n) as candidates
) as ranked
where "_twin" = 1 and ("_number" is not null or "_numbers" = 0)`;
}

const probeName = ({ number }: LookupPlan, part: string | number) => `_dwh_probe_${number}_${part}`;

/** The values of a source row that the lookup compares. */
export function probes(plan: LookupPlan, dialect: Dialect): Sql[] {
  const { on, asOf, closest } = plan.lookup;
  const named = (value: Sql, part: string | number) =>
    sql`${value} as ${identifier(probeName(plan, part))}`;
  const keys = on.map(({ here }, slot) => named(asKey(valueSql(here, dialect), here), slot + 1));
  if (asOf) return [...keys, named(eventTime(asOf, dialect), 'at')];
  if (!closest) return keys;
  return [...keys, named(sql`cast(${valueSql(closest.here, dialect)} as double precision)`, 'at')];
}

/** The event's time as the history counts it: its day, or the moment at which its day begins. */
function eventTime(asOf: AsOf, dialect: Dialect): Sql {
  const time = valueSql(asOf.here, dialect);
  if (asOf.dayIn === undefined || asOf.here.type.kind !== 'date') return dayOf(time, asOf);
  return sql`timezone(${asOf.dayIn}, cast(${time} as timestamp))`;
}

/** Joins the probes of the rows `f` to the keys of `alias`. */
function matchesKeys(plan: LookupPlan, alias: string): Sql {
  const equal = lookupKeys(plan.lookup).map(
    ({ name }, slot) =>
      sql`${identifier('f', probeName(plan, slot + 1))} = ${identifier(alias, name)}`,
  );
  return allOf(equal);
}

/** Joins the rows `f` to the `touchedKeys` that may give them another answer. */
export function isTouched(plan: LookupPlan, alias: string): Sql {
  const keys = matchesKeys(plan, alias);
  if (!plan.lookup.asOf) return keys;
  return sql`${keys} and ${identifier('f', probeName(plan, 'at'))} >= ${identifier(alias, '_since')}`;
}

export function matchesAnswer(plan: LookupPlan, alias: string): Sql {
  const keys = matchesKeys(plan, alias);
  const at = identifier('f', probeName(plan, 'at'));
  const its = (name: string) => identifier(alias, name);
  const [low, high] = [its('_low'), its('_high')];
  if (plan.lookup.asOf)
    return sql`${keys} and ${at} >= ${low} and (${high} is null or ${at} < ${high})`;
  if (!plan.lookup.closest) return keys;
  return sql`${keys}
  and (((${low} is null or ${at} > ${low} or (${at} = ${low} and ${its('_takes_low')}))
    and (${high} is null or ${at} < ${high} or (${at} = ${high} and ${its('_takes_high')})))
    or (${at} is null and ${its('_takes_null')}))`;
}
