import { Metadata, type WarningOptions } from '@lakekit/metadata';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { withoutNotes } from '@lakekit/metadata/internal/schema';
import { IngestError, show, showAll } from '../errors.ts';
import type { ReadOptions } from '../read/options.ts';
import { NameIndex } from '../values/names.ts';
import type { Field, Survey } from './input-survey.ts';

/** A field that is taken, under the name that it is to have. */
export interface ChosenField extends Field {
  /** Whether `map` gave it that name. */
  readonly isMapped: boolean;
}

export async function loadMetadata({ metadata, onWarning }: ReadOptions & WarningOptions) {
  if (metadata === undefined) return undefined;
  return withoutNotes(await Metadata.load(metadata, { onWarning }));
}

/** A first row that may as well be data is the header if something else has one of its names. */
export function refuseDoubtfulHeader(
  { files, fields }: Survey,
  options: Pick<ReadOptions, 'columns' | 'types'> & {
    readonly map?: Readonly<Record<string, string>> | undefined;
    readonly key?: readonly string[] | undefined;
  },
  declared: readonly { readonly name: string }[],
): void {
  const doubt = files[0]?.source.layout?.headerDoubt;
  // Several files have the same first row, or they would have been refused.
  if (!doubt || files.length > 1) return;
  const { columns = [], key = [], types, map } = options;
  const given = [...columns, ...key, ...Object.keys({ ...types, ...map })];
  const index = new NameIndex(fields);
  if (![...given, ...declared.map(({ name }) => name)].some((name) => index.find(name)))
    throw doubt;
}

/** Applies `columns` and `map`, and names the fields as the declared schema does. */
export function chooseFields(
  fields: readonly Field[],
  options: Pick<ReadOptions, 'columns'> & {
    readonly map?: Readonly<Record<string, string>> | undefined;
  },
  metadata: Metadata | undefined,
): ChosenField[] {
  const index = new NameIndex(fields);
  const taken =
    options.columns?.map((name) => index.require(name, optionName('columns'))) ?? fields;
  const mapped = new Map(
    Object.entries(options.map ?? {}).map(([from, to]) => [
      index.require(from, optionName('map')),
      to,
    ]),
  );
  const chosen = [...new Set(taken)].map((field) => {
    const name = mapped.get(field);
    return { ...field, name: name ?? field.name, isMapped: name !== undefined };
  });
  return metadata ? alignWith(metadata, chosen) : chosen;
}

function alignWith(metadata: Metadata, fields: readonly ChosenField[]): ChosenField[] {
  const matches = matchFields(fields, metadata.columns);
  const undeclared = fields.filter((field) => !matches.has(field)).map((field) => field.name);
  if (undeclared.length > 0) {
    throw new IngestError(
      'COLUMN_UNEXPECTED',
      `The input has ${showAll(undeclared)}, which the schema lacks.`,
      `Add them to the schema, or choose the others with ${optionName('columns')}.`,
    );
  }
  const named = [...matches].map(([field, { name }]) => ({ ...field, name }));
  const { columnNames } = metadata;
  return named.sort((a, b) => columnNames.indexOf(a.name) - columnNames.indexOf(b.name));
}

/** By name in any case, or by position for a file with no names and as many columns. */
export function matchFields<Column extends { readonly name: string }>(
  fields: readonly ChosenField[],
  columns: readonly Column[],
): Map<ChosenField, Column> {
  const index = new NameIndex(columns);
  const isUnnamed = ({ header, name, isMapped }: ChosenField) =>
    header === '' && !isMapped && /^column_\d+$/.test(name) && !index.find(name);
  const isByPosition = fields.length === columns.length && fields.every(isUnnamed);
  const exact = new Map(columns.map((column) => [column.name, column]));
  const headers = fields.map(({ header }) => header);
  const matches = new Map<ChosenField, Column>();
  const owners = new Map<Column, ChosenField>();
  for (const [at, field] of fields.entries()) {
    const isOwnHeader =
      !field.isMapped && headers.indexOf(field.header) === headers.lastIndexOf(field.header);
    const byHeader = isOwnHeader ? exact.get(field.header) : undefined;
    const column = isByPosition ? columns[at] : (byHeader ?? index.find(field.name));
    if (!column) continue;
    const rival = owners.get(column);
    if (rival) throw sharedColumn(rival, field, column.name);
    matches.set(field, column);
    owners.set(column, field);
  }
  return matches;
}

export function sharedColumn(first: Field, second: Field, column: string): IngestError {
  const both = `${show(first.header || first.name)} and ${show(second.header || second.name)}`;
  const problem = `${both} would both go into the column ${show(column)}.`;
  return new IngestError('COLUMN_UNEXPECTED', problem, `Rename one with ${optionName('map')}.`);
}

/** The types that the user has given single fields. */
export function typesByField(
  fields: readonly ChosenField[],
  types: ReadOptions['types'] = {},
): Map<ChosenField, string> {
  const index = new NameIndex(fields);
  return new Map(
    Object.entries(types).map(([name, type]) => [index.require(name, optionName('types')), type]),
  );
}
