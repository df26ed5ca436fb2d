import { type Dialect, identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { columnsNamed } from '../model/tables.ts';
import { type MappedTable, partsOf, rowColumns } from '../model/warehouse.ts';
import { allOf, byBytes, oneIf, same, timePart } from './expressions.ts';
import { fileOrder } from './file-order.ts';
import { candidateColumns, marksDeletions, matchesOf, type TablePlan } from './source-rows.ts';

export const UNTIMED_DELETION = sql`"_deleted" = 1 and "_at" is null`;
const FILE = identifier(FILE_ID);

/**
 * The `candidates` that a table's rule picks: one for each key, or for each key and time of a
 * history. A fact with no rule keeps them all.
 */
export function pickRows(plan: TablePlan, candidates: Sql, dialect: Dialect): Sql {
  const { table } = plan;
  const from = sql`from (\n${candidates}\n) as candidates`;
  switch (table.rule.kind) {
    case 'none':
      return table.deletedWhen ? deletingWholeGrains(plan, from) : candidates;
    case 'time':
      return timeRows(table, partsOf(table.rule.parts), from, dialect);
    case 'most_frequent':
      return mostFrequent(plan, from, dialect);
    default:
      return latest(plan, from, dialect);
  }
}

/** With no order among its rows, a fact is deleted if any of them says so. */
function deletingWholeGrains(plan: TablePlan, from: Sql): Sql {
  const others = candidateColumns(plan).filter((name) => name !== '_deleted');
  return sql`select ${identifiers([...others, FILE_ID])},
  max("_deleted") over (partition by ${identifiers(plan.table.key)}) as "_deleted"
${from}`;
}

export function keyOrder(table: MappedTable, dialect: Dialect): Sql {
  return join(byBytes(columnsNamed(table, table.key), dialect));
}

/** A deletion first, and then the least values, column by column, with null last. */
function tieOrder({ table, lookups }: TablePlan, dialect: Dialect): Sql[] {
  const attributes = rowColumns(table).filter(({ name }) => !table.key.includes(name));
  return [
    ...(marksDeletions(table) ? [sql`"_deleted" desc`] : []),
    ...byBytes(attributes, dialect),
    ...lookups.map((lookup) => identifier(matchesOf(lookup))),
  ];
}

function mostFrequent(plan: TablePlan, from: Sql, dialect: Dialect): Sql {
  const columns = identifiers(candidateColumns(plan));
  const order = join([sql`"_count" desc`, ...tieOrder(plan, dialect)]);
  return sql`select ${columns}
from (
select ${columns}, row_number() over (partition by ${keyOrder(plan.table, dialect)} order by ${order}) as "_rank"
from (
select ${columns}, count(*) as "_count"
${from}
group by ${columns}
) as variants
) as ranked
where "_rank" = 1`;
}

/** The later time wins, and then the later file. `_tied` marks a winner that neither decided. */
function latest(plan: TablePlan, from: Sql, dialect: Dialect): Sql {
  const columns = identifiers([...candidateColumns(plan), FILE_ID]);
  const perTime = plan.table.rule.kind === 'history' ? sql`, "_at"` : sql``;
  // A deletion with no time must not lose unseen, so it comes first and fails a check.
  const untimed = plan.table.deletedWhen ? [sql`${oneIf(UNTIMED_DELETION)} desc`] : [];
  const order = [
    ...untimed,
    sql`"_at" desc nulls last`,
    // Rows that stand for stored versions and closings have no file, and ids below every rank.
    sql`coalesce("_file_rank", ${FILE}) desc`,
    ...tieOrder(plan, dialect),
  ];
  const window = sql`over (partition by ${keyOrder(plan.table, dialect)}${perTime} order by ${join(order)})`;
  const isTied = allOf([
    sql`${FILE} > 0`,
    sql`"_next_file" = ${FILE}`,
    same(sql`"_next_at"`, sql`"_at"`),
  ]);
  return sql`select ${columns}, "_at", ${oneIf(isTied)} as "_tied"
from (
select ${columns}, "_at", row_number() ${window} as "_rank",
  lead("_at") ${window} as "_next_at", lead(${FILE}) ${window} as "_next_file"
from (
select ${columns}, max("_at") as "_at"
${from}
group by ${columns}${perTime}
) as variants
left join ${fileOrder(plan.table.source)} on "_ranked_id" = ${FILE}
) as ranked
where "_rank" = 1`;
}

/** Rows that are stored in order make their key, and the checks against it, much faster. */
function timeRows(
  { key }: MappedTable,
  parts: readonly string[],
  from: Sql,
  dialect: Dialect,
): Sql {
  const time = identifiers(key);
  const columns = parts.map((part) => sql`${timePart(part, time, dialect)} as ${identifier(part)}`);
  return sql`select ${join([time, ...columns], sql`,\n  `)}
from (
select distinct ${time}
${from}
where ${time} is not null
order by ${time}
) as times`;
}
