// An upsert as one MERGE, with the rules of rows/keyed-write.ts. A row that those rules refuse makes
// the statement call `fail`, so that nothing is committed.
import type { Metadata } from '@lakekit/metadata';
import { type Filter, filterColumns, TEXT_FORM } from '@lakekit/metadata/internal/filter';
import { optionName } from '@lakekit/metadata/internal/runtime';
import type { DatasetErrorCode } from '../errors.ts';
import { orderOfMixedForms } from '../rows/key-index.ts';
import { REFUSAL_MARK } from './engine.ts';
import { filterSql } from './filter-sql.ts';
import { quoteName, quoteText } from './sql-text.ts';

export interface UpsertPlan {
  /** The tables' names as SQL. */
  readonly source: string;
  readonly target: string;
  /** The source's columns, in the target's types where it has them, and with the key. */
  readonly metadata: Metadata;
  /** Those of them that the target has. */
  readonly stored: readonly string[];
  /** The target's columns that the source lacks, and those of them that a new row must have. */
  readonly lacking: readonly string[];
  readonly needed: readonly string[];
  readonly orderBy: string | undefined;
  readonly deletedWhen: Filter | undefined;
  /** For the path of each source file, a number that is greater for later rows. May be empty. */
  readonly fileAges: ReadonlyMap<string, number>;
}

type Check = readonly [condition: string, code: DatasetErrorCode, message: string];

// The columns that the statement adds to the source's.
const AGE = 'lakekit_age';
const RANK = 'lakekit_rank';
const TIES = 'lakekit_ties';
const HAS_FORMS = 'lakekit_has_forms';
const COPIES = 'lakekit_copies';
const STORED_ORDER = 'lakekit_stored_order';
const IS_DELETION = 'lakekit_is_deletion';
const IS_EXTRA = 'lakekit_is_extra';

export function upsertSql(plan: UpsertPlan): string {
  const { target, metadata, stored } = plan;
  const names = stored.map(quoteName);
  return [
    `MERGE INTO ${target} AS t`,
    `USING (\n${indent(changes(plan))}\n) AS s`,
    `ON ${sameKey(metadata)} AND NOT s.${IS_EXTRA}`,
    `WHEN MATCHED AND (s.${IS_DELETION} OR s.${COPIES} > 1) THEN DELETE`,
    `WHEN MATCHED THEN UPDATE SET ${names.map((name) => `${name} = s.${name}`).join(', ')}`,
    `WHEN NOT MATCHED AND NOT s.${IS_DELETION} THEN INSERT (${names.join(', ')})`,
    `  VALUES (${names.map((name) => `s.${name}`).join(', ')})`,
  ].join('\n');
}

/**
 * The winning rows that no stored row is newer than. MERGE would update every stored copy of a key,
 * so where there are several, they are deleted and an extra row that matches none is inserted.
 */
function changes(plan: UpsertPlan): string {
  const { metadata, orderBy, needed, lacking } = plan;
  const required = metadata.columns.filter(({ nullable }) => !nullable);
  const isLate = orderBy ? `coalesce(${STORED_ORDER} > ${quoteName(orderBy)}, false)` : 'false';
  const checks: Check[] = [
    ...required.map(
      ({ name }): Check => [
        `${quoteName(name)} IS NULL`,
        'SCHEMA_MISMATCH',
        `A row of the source has no value for "${name}", which is not nullable. Give it one.`,
      ],
    ),
    ...needed.map(
      (name): Check => [
        `${COPIES} = 0`,
        'SCHEMA_MISMATCH',
        `The source has a new key, and lacks the column "${name}", which every row needs. Add it.`,
      ],
    ),
    ...lacking
      .slice(0, 1)
      .map(
        (name): Check => [
          `${COPIES} > 1`,
          'KEY_INVALID',
          `The table has a key more than once, so it is not known which value of "${name}" to keep. Run this upsert without an engine.`,
        ],
      ),
  ];
  const ifStored = checks.map(
    ([condition, ...rest]): Check => [
      `${condition} AND NOT (${IS_DELETION} OR ${isLate})`,
      ...rest,
    ],
  );
  const text = textOrderOf(plan);
  const forms = text
    ? [mixedForms(`${formOf(STORED_ORDER)} <> ${formOf(quoteName(text))}`, text)]
    : [];
  return [
    `SELECT * FROM (\n${indent(withStoredCopies(plan))}\n)`,
    `CROSS JOIN UNNEST(IF(${COPIES} > 1, ARRAY[false, true], ARRAY[false])) AS extra (${IS_EXTRA})`,
    `WHERE ${checked([...forms, ...ifStored], metadata, `NOT ${isLate}`)}`,
  ].join('\n');
}

/** Each winning row, with how many stored rows have its key, and the greatest of their orders. */
function withStoredCopies(plan: UpsertPlan): string {
  const { target, metadata, orderBy, deletedWhen, stored } = plan;
  const inSource = (name: string) => `s.${quoteName(name)}`;
  const isDeletion = deletedWhen
    ? `coalesce(${filterSql(deletedWhen, metadata, inSource, 'deletedWhen')}, false)`
    : 'false';
  const others = stored.filter((name) => !metadata.primaryKey.includes(name));
  const columns = [
    ...metadata.primaryKey.map(inSource),
    ...others.map((name) => `arbitrary(${inSource(name)}) AS ${quoteName(name)}`),
    `arbitrary(${isDeletion}) AS ${IS_DELETION}`,
    `count(t.${quoteName(metadata.primaryKey[0] ?? '')}) AS ${COPIES}`,
    ...(orderBy ? [`max(t.${quoteName(orderBy)}) AS ${STORED_ORDER}`] : []),
  ];
  return [
    `SELECT ${columns.join(', ')}`,
    // An engine without statistics holds the right side of a join in memory.
    `FROM ${target} AS t RIGHT JOIN (\n${indent(winners(plan))}\n) AS s ON ${sameKey(metadata)}`,
    `GROUP BY ${metadata.primaryKey.map(inSource).join(', ')}`,
  ].join('\n');
}

/** One row for each key. An engine cannot tell which of two rows in one file comes later. */
function winners(plan: UpsertPlan): string {
  const { metadata, orderBy, fileAges } = plan;
  const order = [
    ...(orderBy ? [`${quoteName(orderBy)} DESC`] : []),
    ...(fileAges.size > 0 ? [`${AGE} DESC NULLS FIRST`] : []),
  ];
  const keys = metadata.primaryKey.map(quoteName).join(', ');
  const window = `(PARTITION BY ${keys}${order.length > 0 ? ` ORDER BY ${order.join(', ')}` : ''})`;
  const lacksValue = (name: string, role: string): Check => {
    const isFloat = metadata.requireColumn(name).dataType.kind === 'float';
    const condition = `${quoteName(name)} IS NULL${isFloat ? ` OR is_nan(${quoteName(name)})` : ''}`;
    return [
      condition,
      'KEY_INVALID',
      `A row of the source has no value for the ${role} column "${name}". Give every row one.`,
    ];
  };
  const text = textOrderOf(plan);
  const form = text && `(${formOf(quoteName(text))}) OVER (PARTITION BY ${keys})`;
  const checks: Check[] = [
    ...metadata.primaryKey.map((name) => lacksValue(name, 'key')),
    ...(orderBy ? [lacksValue(orderBy, 'order')] : []),
    ...(text ? [mixedForms(HAS_FORMS, text)] : []),
    [
      `${RANK} = 1 AND ${TIES} > 1`,
      'KEY_INVALID',
      `The source has different rows with one key, and an engine cannot tell which is the newest. Name a column that tells them apart in ${optionName('orderBy')}.`,
    ],
  ];
  return [
    'SELECT * FROM (',
    // Over an ordered window, a count takes in the rows up to this one, and those that tie with it.
    `  SELECT *, row_number() OVER ${window} AS ${RANK}, count(*) OVER ${window} AS ${TIES}`,
    ...(form ? [`  , min${form} <> max${form} AS ${HAS_FORMS}`] : []),
    `  FROM (${distinctRows(plan)})`,
    `) WHERE ${checked(checks, metadata, `${RANK} = 1`)}`,
  ].join('\n');
}

function textOrderOf({ metadata, orderBy = '' }: UpsertPlan): string | undefined {
  return metadata.getColumn(orderBy)?.dataType.kind === 'string' ? orderBy : undefined;
}

/** Null for text that is neither a number nor a time. */
function formOf(text: string): string {
  const { value, digit, signedEnd } = TEXT_FORM;
  const end = `coalesce(regexp_extract(${text}, ${quoteText(signedEnd)}), '')`;
  return `IF(regexp_like(${text}, ${quoteText(value)}), regexp_replace(${text}, ${quoteText(digit)}, '0') || ${end})`;
}

function mixedForms(condition: string, column: string): Check {
  const { code, message } = orderOfMixedForms(column, 'two numbers or times of different forms');
  return [condition, code, message];
}

function distinctRows({ source, stored, deletedWhen, fileAges }: UpsertPlan): string {
  const names = new Set([...stored, ...(deletedWhen ? filterColumns(deletedWhen) : [])]);
  const columns = [...names].map((name) => `s.${quoteName(name)}`).join(', ');
  if (fileAges.size === 0) return `SELECT DISTINCT ${columns} FROM ${source} AS s`;
  const files = [...fileAges].map(([path, age]) => `(${quoteText(path)}, ${age})`).join(', ');
  const join = `LEFT JOIN (VALUES ${files}) AS f (path, age) ON s."$path" = f.path`;
  return `SELECT DISTINCT ${columns}, f.age AS ${AGE} FROM ${source} AS s ${join}`;
}

/** `result`, unless a check fails the statement first. */
function checked(checks: readonly Check[], { primaryKey }: Metadata, result: string): string {
  if (checks.length === 0) return result;
  const key = primaryKey.map((name) => `format('%s = %s', ${quoteText(name)}, ${quoteName(name)})`);
  const cases = checks.map(([condition, code, message]) => {
    const text = quoteText(`${REFUSAL_MARK} ${code} ${message} The key is `);
    return `  WHEN ${condition} THEN fail(${text} || ${key.join(" || ', ' || ")})`;
  });
  return ['CASE', ...cases, `  ELSE ${result} END`].join('\n');
}

function sameKey({ primaryKey }: Metadata): string {
  return primaryKey.map((name) => `t.${quoteName(name)} = s.${quoteName(name)}`).join(' AND ');
}

/** Line breaks inside quotes are part of a name or a value, and stay as they are. */
function indent(sql: string): string {
  return `  ${sql.replace(/'[^']*'|"[^"]*"|\n/g, (token) => (token === '\n' ? '\n  ' : token))}`;
}
