import {
  type Dialect,
  identifier,
  join,
  type Sql,
  sql,
  sqlType,
  toSqlType,
  trustedSql,
} from '@lakekit/metadata/sql';
import {
  type Column,
  type DatedColumn,
  MAX_TEXT_BYTES,
  type Typed,
  type Value,
} from '../model/warehouse.ts';

const EPOCH_UNITS = {
  seconds: sql`interval '1 second'`,
  milliseconds: sql`interval '0.001 second'`,
};

/** Fewer ids than this are listed, which a database looks up faster than it tries many ranges. */
const LONG_RUN = 100;

/** Text always has its size: Redshift makes a bare `varchar` or `text` 256 bytes. */
export function typeSql({ type, bytes = MAX_TEXT_BYTES }: Typed, dialect: Dialect): Sql {
  return sqlType(type.kind === 'string' ? `varchar(${bytes})` : toSqlType(type, dialect));
}

export function constant(text: string | null | undefined, typed: Typed, dialect: Dialect): Sql {
  // A cast to a size would cut text without a word.
  if (typed.type.kind === 'string' && typeof text === 'string') return sql`${text}`;
  return sql`cast(${text ?? null} as ${typeSql(typed, dialect)})`;
}

export function valueSql({ expression, type }: Value, dialect: Dialect): Sql {
  if ('from' in expression) {
    const { from, epoch } = expression;
    if (!epoch) return identifier(from);
    return sql`timestamp 'epoch' + ${identifier(from)} * ${EPOCH_UNITS[epoch]}`;
  }
  const given = trustedSql(expression.sql);
  if (type.kind === 'string') {
    return sql`cast((${given}) as ${dialect === 'postgres' ? sql`text` : typeSql({ type }, dialect)})`;
  }
  // PostgreSQL's cast rounds. Redshift's truncates.
  const rounds = dialect === 'redshift' && type.kind === 'decimal';
  const value = rounds ? sql`round(${given}, ${type.scale})` : sql`(${given})`;
  return sql`cast(${value} as ${typeSql({ type }, dialect)})`;
}

/** Redshift ignores trailing blanks when it compares text and PostgreSQL does not. */
export function asKey(value: Sql, { type }: Typed): Sql {
  return type.kind === 'string' ? sql`rtrim(${value})` : value;
}

/** Terms for `order by` and `partition by` that sort text by its bytes, as Redshift does. */
export function byBytes(columns: readonly Column[], dialect: Dialect, qualifier?: string): Sql[] {
  return columns.map(({ name, type }) => {
    const column = qualifier ? identifier(qualifier, name) : identifier(name);
    return type.kind === 'string' && dialect === 'postgres' ? sql`${column} collate "C"` : column;
  });
}

export const allOf = (conditions: readonly Sql[]) => join(conditions, sql` and `);
export const anyOf = (conditions: readonly Sql[]) => sql`(${join(conditions, sql` or `)})`;

export function whereAll(conditions: readonly Sql[]): Sql {
  return conditions.length > 0 ? sql`\nwhere ${allOf(conditions)}` : sql``;
}

/** Ids mostly run without gaps, and the Data API takes only 100 KB a statement. */
export function amongIds(column: string, ids: readonly number[]): Sql {
  const runs: [first: number, last: number][] = [];
  for (const id of ids.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === id - 1) run[1] = id;
    else runs.push([id, id]);
  }
  const name = identifier(column);
  const long = runs.filter(([first, last]) => last - first >= LONG_RUN);
  const others = ids.filter((id) => !long.some(([first, last]) => id >= first && id <= last));
  return anyOf([
    ...long.map(([first, last]) => sql`${name} between ${first} and ${last}`),
    ...(others.length > 0 ? [sql`${name} in (${join(others)})`] : []),
  ]);
}

export function equalOn(names: readonly string[], left: string, right: string): Sql {
  return allOf(names.map((name) => sql`${identifier(left, name)} = ${identifier(right, name)}`));
}

// Redshift has no `is distinct from`.
export function same(a: Sql, b: Sql): Sql {
  return sql`(${a} = ${b} or (${a} is null and ${b} is null))`;
}

export function differs(a: Sql, b: Sql): Sql {
  return sql`${a} <> ${b} or (${a} is null and ${b} is not null) or (${a} is not null and ${b} is null)`;
}

export const oneIf = (condition: Sql) => sql`case when ${condition} then 1 else 0 end`;
export const unionOf = (queries: readonly Sql[]) => join(queries, sql`\nunion all\n`);

/** The day on which a timestamp falls, if the column holds that. One with no zone counts as UTC. */
export function dayOf(value: Sql, { dayIn }: Pick<DatedColumn, 'dayIn'>): Sql {
  if (dayIn === undefined) return value;
  return sql`cast(timezone(${dayIn}, cast(${value} as timestamptz)) as date)`;
}

export function timePart(part: string, time: Sql, dialect: Dialect): Sql {
  if (part === 'iso_year') {
    // Redshift has no `isoyear`. A week belongs to the year of its Thursday.
    const sinceMonday = sql`(${timePart('weekday', time, dialect)} + 6) % 7`;
    return timePart('year', sql`(cast(${time} as date) + (3 - ${sinceMonday}))`, dialect);
  }
  const field = part === 'weekday' ? 'dow' : part;
  // PostgreSQL's `extract` goes through the slow numeric type.
  const number =
    dialect === 'postgres'
      ? sql`date_part(${field}, ${time})`
      : sql`extract(${trustedSql(field)} from ${time})`;
  return sql`cast(${number} as integer)`;
}
