import { type Metadata, parseType, type Warning } from '@lakekit/metadata';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { readNotes, refuseLostOffsets } from '@lakekit/metadata/internal/schema';
import {
  type CatalogColumn,
  type CatalogTable,
  fromSqlType,
  toSqlType,
} from '@lakekit/metadata/sql';
import { type Conversion, planConversion } from '../convert/converter.ts';
import { isNumeric, valueTypeOf } from '../convert/value-type.ts';
import { isSameType } from '../convert/verbatim.ts';
import { IngestError, show, showAll } from '../errors.ts';
import type { Conventions } from '../infer/conventions.ts';
import { refuseMixedCurrencies } from '../infer/currency.ts';
import { type ChosenField, matchFields, sharedColumn, typesByField } from '../infer/fields.ts';
import type { Field } from '../infer/input-survey.ts';
import { inferKeyType, inferType } from '../infer/types.ts';
import type { IngestOptions } from '../options.ts';
import type { SourceFormat } from '../read/source.ts';
import { holdsAll, widenedType } from './widen.ts';

/** Names of the schema's types that PostgreSQL does not have. */
const SCHEMA_TYPE =
  /^(?:(?:large_)?(?:string|utf8|binary|list)|uint\d+|(?:int|float|date|time)(?:16|32|64)|decimal128|struct|map_|timestamp\([a-z])(?![a-z]{2})/;

/** A column of the table that gets values from the input. */
export interface Column {
  readonly name: string;
  readonly header: string;
  /** As it will be declared, and with domains resolved. */
  readonly type: string;
  readonly baseType: string;
  readonly nullable: boolean;
  /** Whether a row with no value here is a bad row. The table may refuse further nulls. */
  readonly isRequired: boolean;
  /** `retype` gives its first real type to a text column that has no values. */
  readonly change: 'add' | 'widen' | 'retype' | undefined;
  /** False for one that only tells which rows are deletions. */
  readonly isStored: boolean;
  /** Whether it gets the name of the row's file, and not a field. */
  readonly isFileName: boolean;
  readonly isInferred: boolean;
  readonly field: Field;
  readonly conversion: Conversion;
}

export interface ColumnContext {
  readonly format: SourceFormat;
  readonly conventions: Conventions;
  readonly zone: string | undefined;
  readonly options: IngestOptions;
  readonly metadata: Metadata | undefined;
  readonly existing: CatalogTable | undefined;
  /** The columns of the table that the loads themselves fill. */
  readonly managed: ReadonlySet<string>;
  readonly keyFields: ReadonlySet<Field | undefined>;
  /** The fields that are stored only if the table has them. */
  readonly optionalFields: ReadonlySet<Field>;
  readonly domains: ReadonlyMap<string, string>;
  /** The table's text columns that have no values, and may take another type. */
  readonly emptyColumns: ReadonlySet<string>;
  /** The schema of an input that is a table. */
  readonly inputSchema: Metadata | undefined;
  readonly isOurs: boolean;
  readonly inferred: readonly string[];
  readonly warnings: Warning[];
}

/** Pairs the fields with the table's columns, and plans those that it lacks. */
export function planColumns(
  fields: readonly ChosenField[],
  context: ColumnContext,
): { columns: Column[]; lacking: CatalogColumn[] } {
  const stored = context.existing?.columns.filter(({ name }) => !context.managed.has(name)) ?? [];
  const matches = matchFields(fields, stored);
  const matched = new Set(matches.values());
  const lacking = stored.filter((column) => !matched.has(column) && !column.generated);
  if (context.existing)
    refuseNewFields(
      fields.filter((field) => !matches.has(field) && !context.optionalFields.has(field)),
      lacking,
      context,
    );
  const types = typesByField(fields, context.options.types);
  const notes = context.inputSchema ? readNotes(context.inputSchema) : {};
  const columns = fields.map((field) => {
    const declared = declaredType(field, types.get(field), context.metadata);
    const column = matches.get(field);
    const shape = column
      ? keepColumn(field, column, declared, context)
      : newColumn(field, declared, context);
    const target = {
      type: valueTypeOf(shape.baseType),
      label: shape.baseType,
      format: context.format,
      zone: context.zone,
    };
    if (notes.withOffsets?.includes(field.header))
      refuseLostOffsets(notes, field.header, fromSqlType(shape.baseType));
    const conversion = planConversion(field, target, context.conventions);
    return {
      ...shape,
      isRequired: !shape.nullable,
      isStored: column !== undefined || !context.optionalFields.has(field),
      isFileName: false,
      header: field.header,
      field,
      conversion,
    };
  });
  refuseRepeats(columns);
  return { columns, lacking };
}

type Shape = Pick<Column, 'name' | 'type' | 'baseType' | 'nullable' | 'change' | 'isInferred'>;

function declaredType(field: Field, given: string | undefined, metadata: Metadata | undefined) {
  if (given !== undefined)
    return SCHEMA_TYPE.test(given) ? toSqlType(parseType(given), 'postgres') : given;
  const column = metadata?.getColumn(field.name);
  return column && toSqlType(column.dataType, 'postgres', column.maxLength);
}

function newColumn(field: Field, declared: string | undefined, context: ColumnContext): Shape {
  const infer = context.keyFields.has(field) ? inferKeyType : inferType;
  const { type, warning } = declared
    ? { type: declared, warning: undefined }
    : infer(field, context.conventions);
  if (warning) context.warnings.push(warning);
  const described =
    context.metadata?.getColumn(field.name) ?? context.inputSchema?.getColumn(field.header);
  const nullable = context.existing !== undefined || (described?.nullable ?? true);
  const baseType = context.domains.get(type) ?? type;
  return { name: field.name, type, baseType, nullable, change: 'add', isInferred: !declared };
}

function keepColumn(
  field: Field,
  column: CatalogColumn,
  declared: string | undefined,
  context: ColumnContext,
): Shape {
  const { name, type, baseType, nullable } = column;
  if (column.generated) {
    const problem = `The table computes its column ${show(name)}, which the input has too.`;
    throw new IngestError(
      'COLUMN_UNEXPECTED',
      problem,
      `Choose the others with ${optionName('columns')}.`,
    );
  }
  const first = context.emptyColumns.has(name)
    ? newColumn(field, declared, { ...context, warnings: [] })
    : undefined;
  if (first && first.type !== 'text') return { ...first, name, nullable, change: 'retype' };
  if (declared && !isSameType(declared, type) && !holdsAll(baseType, declared)) {
    const message = `Column ${show(name)} stays ${type}, as the table has it, and is not made ${declared}.`;
    context.warnings.push({ code: 'TYPE_KEPT', message });
  }
  if (isNumeric(valueTypeOf(baseType))) refuseMixedCurrencies(field, column.description);
  const isInferred = context.isOurs && context.inferred.includes(name);
  const mayWiden = type === baseType && (context.options.evolve || (isInferred && !declared));
  const wider = mayWiden ? widenedType(baseType, field, context.conventions) : undefined;
  const change = wider === undefined ? undefined : 'widen';
  return { name, type: wider ?? type, baseType: wider ?? baseType, nullable, change, isInferred };
}

function refuseNewFields(
  fields: readonly ChosenField[],
  lacking: readonly CatalogColumn[],
  { isOurs, options }: ColumnContext,
): void {
  const [field] = fields.filter(({ isMapped }) => !isMapped);
  const orphans = lacking.filter((column) => column.default === null && !column.identity);
  const names = showAll(fields.map(({ name }) => name));
  if (field && orphans.length > 0) {
    throw new IngestError(
      'COLUMN_RENAMED',
      `The input has the new ${names} and lacks the table's ` +
        `${showAll(orphans.map(({ name }) => name))}, which looks like a rename.`,
      `If it is, pass ${optionName('map', { [field.name]: orphans[0]?.name ?? '' })}. If the column is really new, ` +
        `pass ${optionName('map', { [field.name]: field.name })}. If the file has no header, pass ${optionName('header', false)}.`,
      { details: { column: field.name } },
    );
  }
  if (fields.length === 0 || isOurs || options.evolve) return;
  throw new IngestError(
    'COLUMN_UNEXPECTED',
    `The input has ${names}, which the table lacks, and pg-ingest did not make this table.`,
    `Pass ${optionName('evolve', true)} to add columns, or choose with ${optionName('columns')}.`,
  );
}

function refuseRepeats(columns: readonly Column[]): void {
  const seen = new Map<string, Column>();
  for (const column of columns) {
    const earlier = seen.get(column.name);
    if (earlier) throw sharedColumn(earlier.field, column.field, column.name);
    seen.set(column.name, column);
  }
}
