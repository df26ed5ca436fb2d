import { type Dialect, identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { digestsTable } from '../model/tables.ts';
import { type Column, type MappedTable, namesOf, type Source } from '../model/warehouse.ts';
import { type Delta, goneRows, newRows } from './landing.ts';
import { analyze, type PlanContext, type Step, tableIn } from './step.ts';

const FILE = identifier(FILE_ID);

/** The landed rows that a table is made of. Where files are compared, those of equal ones once. */
export function landedRows(context: PlanContext, table: MappedTable): Sql {
  const landing = tableIn(context, table.source.table);
  const digests = digestsTable(table);
  if (!digests) return landing;
  const firstCopies = sql`select min(${FILE}) from ${tableIn(context, digests.name)} group by "_digest"`;
  return sql`(select * from ${landing} where ${FILE} in (${firstCopies}))`;
}

/** @param delta Absent when the table is built anew. */
export function noteDigests(context: PlanContext, table: MappedTable, delta?: Delta): Step[] {
  const digests = digestsTable(table);
  if (!digests) return [];
  const { source } = table;
  const target = tableIn(context, digests.name);
  const forget = sql`delete from ${target} where ${FILE} in (select ${FILE} from ${goneRows(source)})`;
  const insert = sql`insert into ${target} (${FILE}, "_digest")
${digestsOf(context, source, delta ? newRows(source) : tableIn(context, source.table))}`;
  return [...(delta?.hasGoneRows ? [{ sql: forget }] : []), { sql: insert }, analyze(target)];
}

/** Each file id in `rows` with the sum of its rows' hashes, which no order or spelling changes. */
export function digestsOf({ dialect }: PlanContext, { columns }: Source, rows: Sql): Sql {
  return sql`select ${FILE}, sum(${rowHash(columns, dialect)})\nfrom ${rows}\ngroup by ${FILE}`;
}

function rowHash(columns: readonly Column[], dialect: Dialect): Sql {
  if (dialect === 'postgres') {
    return sql`hashtextextended(cast(row(${identifiers(namesOf(columns))}) as text), 0)`;
  }
  const texts = columns.map((column) => sql`coalesce(${shortText(column)}, '')`);
  const hash = sql`md5(${join(texts, sql` || '|' || `)})`;
  return sql`cast(strtol(left(${hash}, 15), 16) as numeric(38,0))`;
}

/** Redshift casts no boolean to text, and joins text only up to 65,535 bytes. */
function shortText({ name, type }: Column): Sql {
  const value = identifier(name);
  if (type.kind === 'string') return sql`md5(${value})`;
  if (type.kind === 'bool') return sql`case when ${value} then 't' when not ${value} then 'f' end`;
  return sql`cast(${value} as varchar(64))`;
}
