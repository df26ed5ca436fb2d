import type { Column } from '../schema/column.ts';
import type { Metadata } from '../schema/metadata.ts';
import {
  identifier,
  identifiers,
  join,
  literal,
  type Sql,
  sql,
  type TableName,
  tableIdentifier,
} from './builder.ts';
import { SqlError } from './errors.ts';
import type { Dialect } from './literals.ts';
import { sqlType, toSqlType } from './types.ts';

export const MAX_COLUMNS = 1600;

/** Every table has these already, so no column can take their names. */
export const SYSTEM_COLUMNS: readonly string[] = 'tableoid xmin cmin xmax cmax ctid'.split(' ');
const REDSHIFT_SYSTEM_COLUMNS = [...SYSTEM_COLUMNS, 'oid', 'insertxid', 'deletexid'];

export interface CreateTableOptions {
  readonly dialect: Dialect;
  /** Defaults to the schema's `database_name` and `name`. */
  readonly table?: TableName | undefined;
  readonly ifNotExists?: boolean | undefined;
}

/** Columns, `not null`, `unique` and the primary key. Partition columns are ordinary ones. */
export function createTable(metadata: Metadata, options: CreateTableOptions): Sql {
  const { columns, primaryKey } = metadata;
  checkColumnNames(metadata.columnNames, options.dialect);
  const lines = columns.map((column) => defineColumn(column, primaryKey, options.dialect));
  if (primaryKey.length > 0) lines.push(sql`primary key (${identifiers(primaryKey)})`);
  const verb = options.ifNotExists ? sql`create table if not exists` : sql`create table`;
  const table = tableIdentifier(options.table ?? tableNameOf(metadata));
  return sql`${verb} ${table} (\n  ${join(lines, sql`,\n  `)}\n)`;
}

/** `createTable` and a `comment on` for each description, as text for a SQL client. */
export function createTableScript(metadata: Metadata, options: CreateTableOptions): string {
  const statements = [createTable(metadata, options)];
  const table = tableIdentifier(options.table ?? tableNameOf(metadata));
  if (metadata.description) {
    statements.push(sql`comment on table ${table} is ${literal(metadata.description)}`);
  }
  for (const { name, description } of metadata.columns) {
    if (!description) continue;
    statements.push(sql`comment on column ${table}.${identifier(name)} is ${literal(description)}`);
  }
  return statements.map((statement) => `${statement.toText(options.dialect)};\n`).join('');
}

function defineColumn(column: Column, primaryKey: readonly string[], dialect: Dialect): Sql {
  const type = sqlType(toSqlType(column.dataType, dialect, column.maxLength));
  const words = [identifier(column.name), type];
  const isKey = primaryKey.includes(column.name);
  if (isKey || !column.nullable) words.push(sql`not null`);
  if (column.unique && !(isKey && primaryKey.length === 1)) words.push(sql`unique`);
  return join(words, sql` `);
}

function tableNameOf({ name, databaseName }: Metadata): TableName {
  if (name !== '') return { schema: databaseName || undefined, name };
  throw new SqlError('TABLE_INVALID', 'The schema has no name.', 'Give it a "name".');
}

/** Refuses a set of columns that the server would refuse, or would merge by folding their case. */
export function checkColumnNames(names: readonly string[], dialect: Dialect): void {
  if (names.length === 0 || names.length > MAX_COLUMNS) {
    const problem = `The table has ${names.length} columns.`;
    throw new SqlError('TABLE_INVALID', problem, `Give it 1 to ${MAX_COLUMNS}.`);
  }
  const reserved = dialect === 'redshift' ? REDSHIFT_SYSTEM_COLUMNS : SYSTEM_COLUMNS;
  const seen = new Map<string, string>();
  for (const name of names) {
    identifier(name);
    // Redshift folds even a quoted name to lower case.
    const stored = dialect === 'redshift' ? name.toLowerCase() : name;
    if (reserved.includes(stored)) throw nameTaken(name, 'a system column');
    if (seen.has(stored)) throw nameTaken(name, `column "${seen.get(stored)}"`);
    seen.set(stored, name);
  }
}

function nameTaken(name: string, owner: string): SqlError {
  const problem = `Column "${name}" would have the same name as ${owner}.`;
  return new SqlError('IDENTIFIER_INVALID', problem, 'Rename it.', { details: { name } });
}
