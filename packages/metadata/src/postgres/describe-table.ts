import type { Metadata } from '../schema/metadata.ts';
import { type Sql, sql, type TableName, tableIdentifier } from '../sql/builder.ts';
import { type CatalogTable, schemaFromCatalog } from '../sql/catalog.ts';
import type { Session, StatementOptions } from './database.ts';
import { DatabaseError } from './errors.ts';

// A domain may be built on another, and the innermost modifier is the one that there is.
const COLUMNS = sql`
  select coalesce(json_agg(json_build_object(
    'name', a.attname,
    'type', format_type(a.atttypid, a.atttypmod),
    'baseType', format_type(base.id, base.modifier),
    'nullable', not (a.attnotnull or base.required),
    'default', case when a.attgenerated = '' then coalesce(pg_get_expr(d.adbin, d.adrelid), base.fallback) end,
    'identity', case a.attidentity when 'a' then 'always' when 'd' then 'by default' end,
    'generated', a.attgenerated <> '',
    'description', col_description(c.oid, a.attnum)
  ) order by a.attnum), '[]')
  from pg_attribute a
  left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
  cross join lateral (
    with recursive chain (id, modifier, required, fallback, depth) as (
      select a.atttypid, a.atttypmod, false, null::text collate "C", 0
      union all
      select t.typbasetype, t.typtypmod, required or t.typnotnull,
        coalesce(fallback, t.typdefault), depth + 1
      from chain join pg_type t on t.oid = chain.id and t.typtype = 'd'
    )
    select * from chain order by depth desc limit 1
  ) base
  where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped`;

const INDEX_COLUMNS = sql`
  select json_agg(a.attname order by k.position)
  from unnest(i.indkey) with ordinality k (number, position)
  join pg_attribute a on a.attrelid = c.oid and a.attnum = k.number
  where k.position <= i.indnkeyatts`;

function catalogQuery(table: TableName): Sql {
  return sql`
    select json_build_object(
      'schema', n.nspname,
      'name', c.relname,
      'kind', case c.relkind when 'r' then 'table' when 'p' then 'partitioned table'
        when 'f' then 'foreign table' when 'v' then 'view' else 'materialized view' end,
      'description', obj_description(c.oid, 'pg_class'),
      'rowSecurity', row_security_active(c.oid),
      'columns', (${COLUMNS}),
      'primaryKey', coalesce(
        (select (${INDEX_COLUMNS}) from pg_index i where i.indrelid = c.oid and i.indisprimary), '[]'),
      'uniqueKeys', (
        select coalesce(json_agg((${INDEX_COLUMNS}) order by i.indexrelid), '[]') from pg_index i
        where i.indrelid = c.oid and i.indisunique and i.indisvalid
          and i.indpred is null and i.indexprs is null)
    ) as description
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.oid = to_regclass(${tableIdentifier(table).toText()})
      and c.relkind in ('r', 'p', 'f', 'v', 'm')`;
}

/** What PostgreSQL's catalogue says of a table or view, or nothing if there is none. */
export async function describeTable(
  session: Session,
  table: TableName,
  options?: StatementOptions,
): Promise<CatalogTable | undefined> {
  const { rows } = await session.query<{ description: string }>(catalogQuery(table), options);
  return rows[0] && JSON.parse(rows[0].description);
}

export async function readTableSchema(
  session: Session,
  table: TableName,
  options?: StatementOptions,
): Promise<Metadata> {
  const described = await describeTable(session, table, options);
  if (!described) {
    const problem = `There is no table ${tableIdentifier(table).toText()}.`;
    throw new DatabaseError('TABLE_NOT_FOUND', problem, 'Check its schema, name and case.');
  }
  const { Metadata } = await import('../schema/metadata.ts');
  return Metadata.fromDict(schemaFromCatalog(described));
}
