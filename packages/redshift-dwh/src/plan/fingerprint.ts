import { type DataType, parseType, printType } from '@lakekit/metadata';
import { printFilter } from '@lakekit/metadata/internal/filter';
import type { Dialect } from '@lakekit/metadata/sql';
import { printJsonPath } from '../model/jsonpaths.ts';
import { inFilesOf } from '../model/sources.ts';
import { columnsNamed, derivedTables } from '../model/tables.ts';
import { unknownValue } from '../model/unknown-members.ts';
import {
  allColumns,
  closesMissing,
  type DatedColumn,
  type Dimension,
  identityOf,
  type Lookup,
  type Match,
  namesOf,
  type Rule,
  type Source,
  type StarTable,
  type Value,
  type Warehouse,
} from '../model/warehouse.ts';

/**
 * What a table was built from, item by item. It is stored in `dwh_state` and compared as text, so
 * a change to any wording here is a change of the stored format.
 */
export type Fingerprint = ReadonlyMap<string, string>;
export type Fingerprints = ReadonlyMap<string, Fingerprint>;

type Item = [item: string, value: string];

const NONE = 'none';
const listed = (items: readonly string[]) => items.join(', ') || NONE;

export function fingerprintsOf(warehouse: Warehouse, dialect: Dialect): Fingerprints {
  const { sources, dimensions, facts } = warehouse;
  return new Map([
    ...sources.map((source) => [source.table, new Map(sourceItems(source))] as const),
    ...[...dimensions, ...facts].map((table) => {
      const items = [...shapeItems(table, dialect), ...contentItems(table, dimensions)];
      return [table.name, new Map(items)] as const;
    }),
  ]);
}

function sourceItems(source: Source): Item[] {
  const { format, csv, columns, jsonpaths } = source;
  const inFiles = inFilesOf(source).columns;
  const { delimiter, quote, header, nullAs, skipRows, encoding, dateFormat, timeFormat } = csv;
  const dialect =
    format === 'csv'
      ? ` ${JSON.stringify({ delimiter, quote, header, nullAs, skipRows, encoding, dateFormat, timeFormat })}`
      : '';
  const ofColumns = columns.flatMap((column): Item[] => {
    const slot = inFiles.indexOf(column);
    const path = typeof jsonpaths === 'object' ? jsonpaths[slot] : undefined;
    const inFile = format === 'csv' && !header ? `field ${slot + 1}` : 'by name';
    const place = slot === -1 ? 'by folder' : inFile;
    return [
      [`column ${column.name}`, printType(column.type)],
      [`value ${column.name}`, path ? printJsonPath(path) : place],
    ];
  });
  return [['kind', 'landing'], ['format', format + dialect], ...ofColumns];
}

function shapeItems(table: StarTable, dialect: Dialect): Item[] {
  const { distribution, sortKey, encodings } = table.layout;
  const isRedshift = dialect === 'redshift';
  const identity = columnsNamed(table, [table.surrogateKey ?? '', ...identityOf(table)]);
  const columns = allColumns(table).map(({ name, type, nullable, references }): Item => {
    const words = [printType(type)];
    if (!nullable) words.push('not null');
    if (references) words.push(`references ${references}`);
    if (isRedshift && Object.hasOwn(encodings, name)) words.push(`encode ${encodings[name]}`);
    return [`column ${name}`, words.join(' ')];
  });
  const style = typeof distribution === 'object' ? `key ${distribution.key}` : distribution;
  return [
    ['kind', table.kind],
    ['keys', listed(identity.map(({ name, type }) => `${name} ${printType(type)}`))],
    ['layout', isRedshift ? `${style}, sorted by ${listed(sortKey)}` : NONE],
    ...columns,
  ];
}

function contentItems(table: StarTable, dimensions: readonly Dimension[]): Item[] {
  if (!table.source) {
    const { days, fiscalYearStart } = table.rule;
    return [
      ['rule', 'calendar'],
      ['calendar', `${listed(days)}, fiscal year from month ${fiscalYearStart}`],
    ];
  }
  const { lookups, rule, deletedWhen } = table;
  const values = table.columns.map(
    (column): Item => [`value ${column.name}`, printValue(column) + printDay(column)],
  );
  const dropping = namesOf(lookups.filter(({ unmatched }) => unmatched === 'drop')).sort();
  const takingLeast = namesOf(
    lookups.filter(({ takesLeast, closest }) => takesLeast && !closest),
  ).sort();
  const optional = {
    rule: rule.kind !== 'none' && printRule(rule),
    'lookups that drop': (table.kind === 'fact' || dropping.length > 0) && listed(dropping),
    'deleted when': deletedWhen && printFilter(deletedWhen),
    missing: closesMissing(table) && 'close',
    ties: takingLeast.join(', '),
  };
  return [
    ['source', table.source.table],
    ['filter', table.where ?? NONE],
    ...Object.entries(optional).flatMap(([item, value]): Item[] => (value ? [[item, value]] : [])),
    ['unknown member', printUnknown(table, dimensions)],
    ['helpers', listed(namesOf(derivedTables(table)).sort())],
    ...values,
    ...lookups.flatMap(lookupItems),
  ];
}

function printDay({ dayIn }: Pick<DatedColumn, 'dayIn'>): string {
  return dayIn === undefined ? '' : `, its day in ${dayIn}`;
}

function lookupItems(lookup: Lookup): Item[] {
  const { name, table, on, asOf, closest, unmatched } = lookup;
  const printMatch = ({ there, here }: Match) =>
    `${there.name} ${printType(there.type)} = ${printValue(here)}`;
  const words = [`in ${table}`, `on ${on.map(printMatch).join(' and ')}`];
  if (asOf) words.push(`as of ${printMatch(asOf)}${printDay(asOf)}`);
  if (closest) words.push(`closest ${printMatch(closest)}`);
  return [
    [`lookup ${name}`, [...words, `else ${unmatched}`].join(', ')],
    ...lookup.columns.map(
      (column): Item => [`value ${column.name}`, `${name}.${column.from}${printDay(column)}`],
    ),
  ];
}

function printValue({ expression, type }: Value): string {
  if ('sql' in expression) return `(${expression.sql.trim()}) as ${printType(type)}`;
  return expression.epoch ? `${expression.from} in epoch ${expression.epoch}` : expression.from;
}

function printRule(rule: Rule): string {
  if (!('at' in rule)) return rule.kind;
  return `${rule.kind} by ${printValue(rule.at)}, ${printType(rule.at.type)}`;
}

function printUnknown(table: StarTable, dimensions: readonly Dimension[]): string {
  const member = [...(table.unknown ?? [])].map((pair) => pair.join(' = '));
  const lookups = table.lookups.filter(({ unmatched }) => unmatched === 'unknown');
  const values = lookups.flatMap((lookup) =>
    lookup.columns.map((column) => `${column.name} = ${unknownValue(lookup, column, dimensions)}`),
  );
  return listed([...member.sort(), ...values.sort()]);
}

export function helpersIn(fingerprint: Fingerprint | undefined): string[] {
  const names = fingerprint?.get('helpers') ?? NONE;
  return names === NONE ? [] : names.split(', ');
}

/** The surrogate key, and then the business key or the grain. */
export function keysIn(fingerprint: Fingerprint | undefined): { name: string; type: DataType }[] {
  const keys = (fingerprint?.get('keys') ?? '').matchAll(/(\w+) (\w+(?:\(.*?\))?)/g);
  return [...keys].map(([, name = '', type = '']) => ({ name, type: parseType(type) }));
}
