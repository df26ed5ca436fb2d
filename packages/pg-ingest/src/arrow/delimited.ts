import { type DataType, Metadata, printType, type Warning } from '@lakekit/metadata';
import { batchFromColumns, createBuilder } from '@lakekit/metadata/arrow';
import type { ColumnBuilder } from '@lakekit/metadata/internal/columns';
import { warn } from '@lakekit/metadata/internal/runtime';
import { UNIT_DIGITS, withNotes } from '@lakekit/metadata/internal/schema';
import { toSqlType } from '@lakekit/metadata/sql';
import { type Conversion, countNullWords, planConversion } from '../convert/converter.ts';
import { isNumeric, isOpaque, type ValueType, valueTypeOf } from '../convert/value-type.ts';
import { Conventions } from '../infer/conventions.ts';
import { refuseMixedCurrencies, withCurrency } from '../infer/currency.ts';
import {
  type ChosenField,
  chooseFields,
  refuseDoubtfulHeader,
  typesByField,
} from '../infer/fields.ts';
import { type Field, type RecordChunk, readChunks, type Survey } from '../infer/input-survey.ts';
import { Surveyor } from '../infer/input-surveyor.ts';
import { fileNotices, mergeWarnings, shortYearNotices } from '../infer/notices.ts';
import type { Rejects } from '../infer/rejects.ts';
import { summarizeFile } from '../infer/summary.ts';
import type { ReadOptions } from '../read/options.ts';
import type { Rows } from '../read/rows.ts';
import type { Source } from '../read/source.ts';
import { ColumnReader } from './column-reader.ts';
import { typeOfField } from './column-types.ts';
import { narrowFileIn, withAbsent } from './missing-columns.ts';
import type { FormatScan } from './scan-report.ts';

const BATCH_ROWS = 65_536;
const BATCH_BYTES = 8 * 1024 * 1024;

export async function scanDelimited(
  sources: readonly Source[],
  options: ReadOptions,
  declared: Metadata | undefined,
  rejects: Rejects,
): Promise<FormatScan> {
  const survey = await new Surveyor(sources, rejects, options).finish();
  refuseDoubtfulHeader(survey, options, declared?.columns ?? []);
  const conventions = new Conventions(survey, options);
  const fields = chooseFields(survey.fields, options, declared);
  const warnings = survey.files.flatMap(fileNotices);
  const metadata = describeFields(fields, options, declared, (field, given) =>
    typeOfField(field, given, conventions, warnings),
  );
  const planned = metadata.columns.map((column) => {
    const field = fields.find((candidate) => candidate.name === column.name);
    const conversion = field && conversionOf(field, column.dataType, conventions, warnings);
    if (field && isNumeric(demandsOf(column.dataType)))
      refuseMixedCurrencies(field, column.description);
    return { ...column, field, conversion };
  });
  const readers = planned.map(
    ({ name, nullable, field, conversion }) => new ColumnReader(name, nullable, field, conversion),
  );
  for (const { code, message } of mergeWarnings(warnings)) warn(options, code, message);
  const withOffsets = planned
    .filter(
      ({ field, conversion }) =>
        conversion?.type.kind === 'timestamp' && field?.profile.hasLocalTime,
    )
    .map(({ name }) => name);
  const noted = withAbsent(
    metadata,
    fields.map(({ name }) => name),
  );
  return {
    metadata: withNotes(noted, {
      narrowFile: narrowFileIn(survey, fields),
      ...(withOffsets.length > 0 && { withOffsets }),
    }),
    batches: readBatches(survey, metadata, readers, rejects, options),
    files: survey.files.map(summarizeFile),
    columns: planned.map(({ name, type, field, conversion }) => ({
      name,
      type,
      header: field?.header ?? '',
      nullWords: field ? countNullWords(field, conversion) : 0,
    })),
    dateOrder: conventions.settled.dateOrder ?? null,
    decimalMark: conventions.settled.decimalMark ?? null,
  };
}

function describeFields(
  fields: readonly ChosenField[],
  options: ReadOptions,
  declared: Metadata | undefined,
  typeOf: (field: Field, given: string | undefined) => string,
): Metadata {
  const given = typesByField(fields, options.types);
  if (declared) {
    const types = new Map([...given].map(([field, type]) => [field.name, typeOf(field, type)]));
    const chosen = options.columns ? declared.select(fields.map(({ name }) => name)) : declared;
    return chosen.mapColumns(({ name }) => (types.has(name) ? { type: types.get(name) } : {}));
  }
  const columns = fields.map((field) => {
    const type = typeOf(field, given.get(field));
    const description = /^(?:decimal|u?int|float)/.test(type) ? withCurrency('', field) : '';
    return { name: field.name, type, ...(description && { description }) };
  });
  return Metadata.fromDict({ columns });
}

/** Nothing for text, and for types whose builder reads their text itself. */
function conversionOf(
  field: Field,
  dataType: DataType,
  conventions: Conventions,
  warnings: Warning[],
): Conversion | undefined {
  const type = demandsOf(dataType);
  if (type.kind === 'text' || isOpaque(type)) return undefined;
  if (type.kind === 'date' || type.kind === 'timestamp') warnings.push(...shortYearNotices(field));
  return planConversion(field, { type, label: printType(dataType), format: 'csv' }, conventions);
}

function demandsOf(dataType: DataType): ValueType {
  const type = valueTypeOf(toSqlType(dataType, 'postgres'));
  return 'digits' in type && 'unit' in dataType
    ? { ...type, digits: UNIT_DIGITS[dataType.unit] }
    : type;
}

async function* readBatches(
  { files }: Survey,
  metadata: Metadata,
  readers: readonly ColumnReader[],
  rejects: Rejects,
  options: ReadOptions,
) {
  let left = files.reduce((sum, file) => sum + file.read, 0);
  let builders: ColumnBuilder[] = [];
  let count = 0;
  let bytes = 0;
  const finish = () =>
    batchFromColumns(
      metadata,
      builders.map((builder) => builder.finish()),
    );
  for await (const chunk of readChunks(files, 'converting', options)) {
    const { rows } = chunk;
    if (rows.count === 0) continue;
    if (count === 0) builders = createBuilders(metadata, Math.min(expectedRows(rows), left));
    count += appendChunk(chunk, readers, builders, rejects);
    left -= rows.count;
    bytes += sizeOf(rows);
    if (count < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    yield finish();
    count = 0;
    bytes = 0;
  }
  if (count > 0) yield finish();
}

/** Returns how many rows were good. */
function appendChunk(
  { file, rows }: RecordChunk,
  readers: readonly ColumnReader[],
  builders: readonly ColumnBuilder[],
  rejects: Rejects,
): number {
  const before = builders[0]?.length ?? 0;
  const values = readers.flatMap((reader, slot) =>
    reader.append(builders[slot] as ColumnBuilder, { file, rows }),
  );
  if (values.length === 0) return rows.count;
  // Columns are filled one by one, so the good rows are appended again without the bad ones.
  const bad = new Set<number>();
  for (const { record, ...value } of values.sort((a, b) => a.record - b.record)) {
    const line = rows.records.lineOf(record);
    const place = { file: rows.file, line, row: file.lineOffset + line, hasKey: false };
    if (!bad.has(record)) rejects.add({ ...place, ...value, record: rows.records.textOf(record) });
    bad.add(record);
  }
  for (const builder of builders) builder.truncate(before);
  const data = rows.data.subarray(0, rows.count).filter((record) => !bad.has(record));
  const good = { ...rows, data, count: data.length };
  return appendChunk({ file, rows: good }, readers, builders, rejects);
}

function createBuilders({ columns }: Metadata, rows: number): ColumnBuilder[] {
  const builders = columns.map(({ dataType }) => createBuilder(dataType));
  for (const builder of builders) builder.reserve(rows);
  return builders;
}

function sizeOf({ records }: Rows): number {
  return records.ends[records.count - 1] ?? 0;
}

/** Of a batch that starts with these. Its last chunk goes past the limits. */
function expectedRows(rows: Rows): number {
  const withinBytes = (BATCH_BYTES / (sizeOf(rows) + 1)) * rows.count;
  return Math.ceil(Math.min(BATCH_ROWS, withinBytes) * 1.05) + rows.count;
}
