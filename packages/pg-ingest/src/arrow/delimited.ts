import {
  type DataType,
  MAX_DECIMAL_PRECISION,
  Metadata,
  printType,
  UNIT_DIGITS,
  type Warning,
  warn,
} from '@lakekit/metadata';
import {
  batchFromColumns,
  type ColumnBuilder,
  createBuilder,
  isValueError,
  type TableSource,
} from '@lakekit/metadata/arrow';
import { CopyOutput, fromSqlType, SMALL_FIELD_BYTES, toSqlType } from '@lakekit/metadata/sql';
import {
  type Convert,
  createConverter,
  MISSING,
  NOT_NULLABLE,
  planConversion,
} from '../convert/converter.ts';
import { isOpaque, type ValueType, valueTypeOf } from '../convert/value-type.ts';
import { Conventions } from '../infer/conventions.ts';
import { type Field, type Survey, type SurveyedFile, surveySources } from '../infer/survey.ts';
import { extentOf, inferType } from '../infer/types.ts';
import { Rejects } from '../load/rejects.ts';
import type { ReadOptions } from '../options.ts';
import { type ChosenField, chooseFields, typesByField } from '../plan/fields.ts';
import { fileNotices, shortYearNotices } from '../plan/notices.ts';
import { passOver } from '../read/file.ts';
import { QUOTED, type Records } from '../read/records.ts';
import type { Rows } from '../read/rows.ts';
import type { Source } from '../read/source.ts';

const BATCH_ROWS = 65_536;
const BATCH_BYTES = 8 * 1024 * 1024;
/** The most that Parquet stores in 64 bits. */
const SHORT_DECIMAL_PRECISION = 18;

interface ColumnReader {
  readonly name: string;
  readonly nullable: boolean;
  readonly field: Field | undefined;
  /** Nothing for text, which is taken as it stands. */
  readonly convert: Convert | undefined;
}

export async function scanDelimited(
  sources: readonly Source[],
  options: ReadOptions,
  declared: Metadata | undefined,
): Promise<TableSource> {
  const rejects = new Rejects(0, 'Correct it.');
  const survey = await surveySources(sources, rejects, options);
  const conventions = new Conventions(survey, options);
  const fields = chooseFields(survey.fields, options, declared);
  const warnings = survey.files.flatMap(fileNotices);
  const metadata = describeFields(fields, options, declared, (field) =>
    inferArrowType(field, conventions, warnings),
  );
  const readers = metadata.columns.map(({ name, dataType, nullable }): ColumnReader => {
    const field = fields.find((candidate) => candidate.name === name);
    const type = demandsOf(dataType);
    if (!field || type.kind === 'text' || isOpaque(type))
      return { name, nullable, field, convert: undefined };
    if (type.kind === 'date' || type.kind === 'timestamp')
      warnings.push(...shortYearNotices(field));
    const conversion = planConversion(
      field,
      { type, label: printType(dataType), format: 'csv' },
      conventions,
    );
    return { name, nullable, field, convert: createConverter(conversion) };
  });
  for (const { code, message } of warnings) warn(options, code, message);
  return { metadata, batches: readBatches(survey, metadata, readers, rejects, options) };
}

function describeFields(
  fields: readonly ChosenField[],
  options: ReadOptions,
  declared: Metadata | undefined,
  infer: (field: Field) => string,
): Metadata {
  const types = new Map(
    [...typesByField(fields, options.types)].map(([{ name }, type]) => [name, type]),
  );
  if (!declared) {
    return Metadata.fromDict({
      columns: fields.map((field) => ({
        name: field.name,
        type: types.get(field.name) ?? infer(field),
      })),
    });
  }
  const chosen = options.columns ? declared.select(fields.map(({ name }) => name)) : declared;
  return chosen.mapColumns(({ name }) => (types.has(name) ? { type: types.get(name) } : {}));
}

function inferArrowType(field: Field, conventions: Conventions, warnings: Warning[]): string {
  const { type, warning } = inferType(field, conventions);
  if (warning) warnings.push(warning);
  if (type !== 'numeric') return printType(fromSqlType(type));
  const { whole, scale } = extentOf(field.profile, conventions.markOf(field));
  const precision = [SHORT_DECIMAL_PRECISION, MAX_DECIMAL_PRECISION].find(
    (most) => whole + scale <= most,
  );
  if (precision) return `decimal128(${precision},${scale})`;
  // A value that a double would alter is then a bad row.
  return field.profile.hasExponent ? 'float64' : 'string';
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
  const pass = passOver(
    files.map(({ source }) => source.file),
    'converting',
    options,
  );
  const start = () => metadata.columns.map(({ dataType }) => createBuilder(dataType));
  const finish = () =>
    batchFromColumns(
      metadata,
      builders.map((builder) => builder.finish()),
    );
  let builders = start();
  let count = 0;
  let bytes = 0;
  for (const file of files) {
    for await (const rows of file.source.rows(pass)) {
      for (const [slot, reader] of readers.entries())
        appendColumn(builders[slot] as ColumnBuilder, reader, file, rows, rejects);
      count += rows.count;
      bytes += rows.records.ends[rows.records.count - 1] ?? 0;
      if (count === 0 || (count < BATCH_ROWS && bytes < BATCH_BYTES)) continue;
      yield finish();
      builders = start();
      count = 0;
      bytes = 0;
    }
  }
  if (count > 0) yield finish();
}

function appendColumn(
  builder: ColumnBuilder,
  reader: ColumnReader,
  file: SurveyedFile,
  rows: Rows,
  rejects: Rejects,
): void {
  const { records, data, count } = rows;
  const position = (reader.field && file.positions.get(reader.field.profile)) ?? Infinity;
  const out = new CopyOutput(SMALL_FIELD_BYTES);
  let row = 0;
  let reason: string | undefined;
  try {
    for (; row < count && reason === undefined; row++) {
      reason = appendValue(builder, reader, records, data[row] as number, position, out);
    }
  } catch (error) {
    if (!isValueError(error)) throw error;
    reason = `does not fit ${printType(builder.type)}`;
    row++;
  }
  if (reason === undefined) return;
  const record = data[row - 1] as number;
  const place = { file: rows.file, line: records.lineOf(record), column: reader.name, row };
  rejects.add({
    ...place,
    value: records.cell(record, position),
    reason,
    record: '',
    hasKey: false,
  });
}

function appendValue(
  builder: ColumnBuilder,
  { convert, nullable }: ColumnReader,
  records: Records,
  record: number,
  position: number,
  out: CopyOutput,
): string | undefined {
  if (position >= records.widthOf(record)) return appendNull(builder, nullable);
  const field = (records.firstFields[record] as number) + position;
  const start = records.fieldStarts[field] as number;
  const end = records.fieldEnds[field] as number;
  if (start === end && (convert || records.fieldKinds[field] !== QUOTED))
    return appendNull(builder, nullable);
  if (!convert) return void builder.appendUtf8(records.bytes, start, end);
  out.length = 0;
  out.reserve(end - start + SMALL_FIELD_BYTES);
  const problem = convert(records.bytes, start, end, out);
  if (problem === undefined) builder.appendUtf8(out.bytes, 0, out.length);
  return problem === MISSING ? appendNull(builder, nullable) : problem;
}

function appendNull(builder: ColumnBuilder, nullable: boolean): string | undefined {
  builder.appendNull();
  return nullable ? undefined : NOT_NULLABLE;
}
