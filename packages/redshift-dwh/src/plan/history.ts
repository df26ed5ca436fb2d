import { type Dialect, identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { type MappedTable, namesOf, rowColumns } from '../model/warehouse.ts';
import { allOf, anyOf, differs, equalOn, oneIf, same } from './expressions.ts';
import { keyOrder } from './rules.ts';
import { type PlanContext, type Step, tableIn } from './step.ts';

function attributesOf(table: MappedTable): string[] {
  return namesOf(rowColumns(table)).filter((name) => !table.key.includes(name));
}

/**
 * A version starts at each time at which a key's values differ from those just before, or at which
 * the key returns. It ends at the next such time, or when the key is deleted.
 *
 * @param picked One row for each key and time.
 * @param isPresent Holds for those of its rows that are not deletions.
 */
export function versions(table: MappedTable, picked: Sql, isPresent: Sql, dialect: Dialect): Sql {
  const columns = identifiers(namesOf(rowColumns(table)));
  const inTime = sql`over (partition by ${keyOrder(table, dialect)} order by "_at")`;
  const watched = ['_present', ...attributesOf(table)];
  const before = (slot: number) => identifier(`_before_${slot}`);
  const lags = watched.map(
    (name, slot) => sql`lag(${identifier(name)}) ${inTime} as ${before(slot)}`,
  );
  const changes = watched.map((name, slot) => differs(identifier(name), before(slot)));
  return sql`select ${columns}, "valid_from", "valid_to",
  case when "valid_to" is null then true else false end as "is_current"
from (
select ${columns}, "_present", "_at" as "valid_from", lead("_at") ${inTime} as "valid_to"
from (
select ${columns}, "_present", "_at", ${join(lags)}
from (select ${columns}, "_at", ${oneIf(isPresent)} as "_present" from ${picked}) as picked
) as observations
where ${anyOf(changes)}
) as changes
where "_present" = 1`;
}

/** Up to a key's first new or vanished row, the starts of its versions stand for all its rows. */
export function earlierVersions(context: PlanContext, table: MappedTable, keys: Sql): Sql {
  return sql`select ${identifiers(namesOf(table.columns), 't')}, t."valid_from", 0 as ${identifier(FILE_ID)}
from ${tableIn(context, table.name)} as t
join ${keys} as k on ${equalOn(table.key, 't', 'k')}
where t."valid_from" < k."_since" or k."_since" is null`;
}

/** A late row can show that a version began earlier. It is still that version, with its key. */
export function keepMovedVersions(context: PlanContext, table: MappedTable, rows: Sql): Step[] {
  if (table.rule.kind !== 'history') return [];
  const target = tableIn(context, table.name);
  const isWithin = allOf([
    equalOn(table.key, 't', 'r'),
    sql`t."valid_from" >= r."valid_from"`,
    sql`(r."valid_to" is null or t."valid_from" < r."valid_to")`,
  ]);
  const isSame = attributesOf(table).map((name) =>
    same(identifier('t', name), identifier('r', name)),
  );
  // A row that already starts at that time keeps the place, whatever its values.
  const isSameVersion = anyOf([
    sql`t."valid_from" = r."valid_from"`,
    sql`(${allOf([sql`true`, ...isSame])})`,
  ]);
  const start = sql`${identifiers(table.key, 'r')}, r."valid_from"`;
  const update = sql`update ${target}
set "valid_from" = "_m"."valid_from"
from (
select ${start}, min(t."valid_from") as "_was"
from ${rows} as r
join ${target} as t on ${isWithin} and ${isSameVersion}
group by ${start}
) as "_m"
where ${equalOn(table.key, table.name, '_m')}
  and ${identifier(table.name, 'valid_from')} = "_m"."_was" and "_m"."_was" <> "_m"."valid_from"`;
  return [{ sql: update }];
}
