import { identifier, identifiers, type Sql, sql } from '@lakekit/metadata/sql';
import { type MappedTable, namesOf } from '../model/warehouse.ts';
import { equalOn, unionOf, whereAll } from './expressions.ts';
import { type Delta, goneRows, newRows } from './landing.ts';
import { notUnknown } from './merge.ts';
import { candidateColumns, candidateRows, keyRows, type TablePlan } from './source-rows.ts';
import { drop, type PlanContext, type Step, tableIn, workTable } from './step.ts';
import { storeRows } from './store-rows.ts';

const SINCE = identifier('_since');
const RECENT = identifier('_recent');
/** In place of file ids. At one time, a file's row beats a stored version, and that beats a closing. */
const [VERSION_ID, CLOSING_ID] = [0, -1];

/**
 * A snapshot is all the rows of one time. A row whose key the next snapshot lacks gets a
 * deletion at that time.
 */
export function withClosings(plan: TablePlan, candidates: Sql): Sql {
  const columns = candidateColumns(plan).filter((name) => name !== '_deleted');
  return sql`${candidates}
union all
select ${identifiers(columns, 'c')}, 1, s."_next", ${CLOSING_ID}
from (\n${candidates}\n) as c
join (
select "_at", lead("_at") over (order by "_at") as "_next"
from (\n${candidates}\n) as snapshots
group by "_at"
) as s on s."_at" = c."_at"
left join (\n${candidates}\n) as n on ${equalOn(plan.table.key, 'n', 'c')} and n."_at" = s."_next"
where s."_next" is not null and n."_at" is null`;
}

/** Each time at which a history loses over half of its members, with their number before and after. */
export function steepDrops(context: PlanContext, table: MappedTable): Sql {
  const versions = sql`from ${tableIn(context, table.name)} as t${whereAll(notUnknown(context, table, 't'))}`;
  return sql`select "_at", "_after" - "_change", "_after"
from (
select "_at", sum("_step") as "_change",
  sum(sum("_step")) over (order by "_at" rows unbounded preceding) as "_after"
from (
select "valid_from" as "_at", 1 as "_step" ${versions}
union all
select "valid_to", -1 ${versions}
) as steps
where "_at" is not null
group by "_at"
) as members
where "_after" + "_change" < 0`;
}

/**
 * Works out a history again from the first snapshot that gained or lost a row. The stored versions
 * stand for all the snapshots before it, so a day's work does not grow with the number of days.
 */
export function continueSnapshots(context: PlanContext, plan: TablePlan, delta: Delta): Step[] {
  const { table } = plan;
  const changed = [newRows(table.source), ...(delta.hasGoneRows ? [goneRows(table.source)] : [])];
  const times = unionOf(changed.map((rows) => keyRows(context, table, rows)));
  const landed = candidateRows(context, plan, tableIn(context, table.source.table));
  // A row with no time comes along, so that it fails its check.
  const recent = sql`select * from (\n${landed}\n) as c
where "_at" >= (select "_at" from ${SINCE}) or "_at" is null`;
  const candidates = unionOf([
    withClosings(plan, sql`select * from ${RECENT}`),
    ...earlierSnapshots(context, table),
  ]);
  return [
    ...workTable(SINCE, sql`select min("_at") as "_at" from (\n${times}\n) as changed`),
    ...workTable(RECENT, recent),
    ...storeRows(context, plan, candidates, 'all'),
    ...[SINCE, RECENT].map(drop),
  ];
}

/**
 * A row at the start of each version that began before the first changed snapshot, and a closing at
 * its end. One that was still open then is closed by the next snapshot, unless that has its key.
 */
function earlierSnapshots(context: PlanContext, table: MappedTable): Sql[] {
  const columns = identifiers(namesOf(table.columns), 't');
  const isBefore = (time: Sql) =>
    sql`(${time} < s."_at" or (s."_at" is null and ${time} is not null))`;
  const end = sql`case when ${isBefore(sql`t."valid_to"`)} then t."valid_to" else n."_at" end`;
  const earlier = [isBefore(sql`t."valid_from"`), ...notUnknown(context, table, 't')];
  const from = sql`from ${tableIn(context, table.name)} as t
cross join ${SINCE} as s
cross join (select min("_at") as "_at" from ${RECENT}) as n`;
  return [
    sql`select ${columns}, 0, t."valid_from", ${VERSION_ID}\n${from}${whereAll(earlier)}`,
    sql`select ${columns}, 1, ${end}, ${CLOSING_ID}\n${from}${whereAll([...earlier, sql`${end} is not null`])}`,
  ];
}
