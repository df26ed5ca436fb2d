import type { Data, RecordBatch } from 'apache-arrow';
import { MetadataError } from '../../errors.ts';
import { didYouMean } from '../../runtime/did-you-mean.ts';
import type { Metadata } from '../../schema/metadata.ts';
import { hasLocalZone } from '../../schema/scan-notes.ts';
import { childTypes, type DataType } from '../../types/data-type.ts';
import { printType, sameType } from '../../types/print-type.ts';
import type { ColumnBuilder } from '../build/builder.ts';
import { createBuilder } from '../build/nested.ts';
import { createData, offsetsOf } from '../layout.ts';
import { valueReader } from '../read/values.ts';
import { fromArrowType, toArrowType } from '../schema.ts';
import { locateError, ValueError, withinField } from '../values/value-error.ts';
import { adoptData } from './adopt.ts';
import { batchFromColumns, columnsOf } from './batch.ts';
import { concatData } from './concat.ts';
import { paddedRows } from './padding.ts';

/**
 * Makes a batch of any copy of apache-arrow match `metadata`. Columns match by name, one that the
 * batch lacks is null, and a value is cast to another type only where that is exact.
 *
 * @param rowsBefore How many rows came before this batch, for the row numbers of errors.
 */
export function castBatch(batch: RecordBatch, metadata: Metadata, rowsBefore = 0): RecordBatch {
  const given = new Map<string, Data>();
  for (const [slot, { name }] of batch.schema.fields.entries()) {
    refuseColumn(name, metadata, given.has(name));
    given.set(name, columnsOf(batch)[slot] as Data);
  }
  const columns = metadata.columns.map(({ name, dataType }) => {
    const data = given.get(name);
    if (!data) return nullColumn(dataType, batch.numRows);
    const from = fromArrowType(data.type, name);
    return castData(adoptColumn(data, from), from, dataType, { name, rowsBefore });
  });
  return batchFromColumns(metadata, columns, rowsBefore);
}

function adoptColumn(data: Data, type: DataType): Data {
  const padding = paddedRows(data);
  if (padding === 0) return adoptData(data, toArrowType(type));
  const nulls = nullColumn(type, padding);
  if (padding === data.length) return nulls;
  return concatData([adoptData(data.slice(0, data.length - padding), toArrowType(type)), nulls]);
}

function refuseColumn(name: string, metadata: Metadata, isRepeat: boolean): void {
  if (!isRepeat && metadata.getColumn(name)) return;
  const problem = isRepeat
    ? `The data has two columns named "${name}".`
    : `The data has a column "${name}" that the schema lacks.${didYouMean(name, metadata.columnNames)}`;
  const details = { column: name };
  throw new MetadataError('SCHEMA_MISMATCH', problem, 'Make the two agree.', { details });
}

export function nullColumn(type: DataType, length: number): Data {
  const builder = createBuilder(type, length);
  for (let row = 0; row < length; row++) builder.appendNull();
  return builder.finish();
}

/** Casts one column, or throws at the first value that would change. */
export function castData(
  data: Data,
  from: DataType,
  to: DataType,
  place: { readonly name: string; readonly rowsBefore: number },
): Data {
  if (sameType(from, to)) return data;
  if (data.nullCount < data.length && movesWallClock(from, to)) {
    throw new MetadataError(
      'SCHEMA_MISMATCH',
      `Column "${place.name}" is ${printType(from)}, and as ${printType(to)} its times would show other hours.`,
      'Give both a zone or neither, or convert the times where they are read.',
      { details: { column: place.name } },
    );
  }
  const relabelled = relabel(data, from, to);
  if (relabelled) return relabelled;
  const read = valueReader(data, from);
  const builder = createBuilder(to, data.length);
  let row = 0;
  try {
    for (; row < data.length; row++) appendCast(builder, read(row), from);
    const cast = builder.finish();
    if (!holdsNarrowFloat(to)) return cast;
    const readBack = valueReader(cast, to);
    for (row = 0; row < data.length; row++) refuseRounding(read(row), readBack(row), to);
    return cast;
  } catch (error) {
    throw locateError(withinField(error, place.name), place.rowsBefore + row + 1);
  }
}

/** A time with no zone counts as UTC, so it has another wall clock in any other zone. */
function movesWallClock(from: DataType, to: DataType): boolean {
  if (from.kind === 'timestamp' && to.kind === 'timestamp') {
    return [from.zone, to.zone].includes(undefined) && [from, to].some(hasLocalZone);
  }
  if (from.kind === 'struct' && to.kind === 'struct') {
    return from.fields.some(({ name, type }) =>
      to.fields.some((twin) => twin.name === name && movesWallClock(type, twin.type)),
    );
  }
  if (from.kind !== to.kind) return false;
  return childTypes(from).some((type, at) => movesWallClock(type, childTypes(to)[at] as DataType));
}

/** Where only the width of the offsets or the name of the zone differs, the values stay put. */
function relabel(data: Data, from: DataType, to: DataType): Data | undefined {
  if (from.kind === 'timestamp' && to.kind === 'timestamp' && from.unit === to.unit) {
    return data.clone(toArrowType(to));
  }
  if (from.kind !== to.kind || (to.kind !== 'string' && to.kind !== 'binary')) return undefined;
  if (data.offset !== 0) return undefined;
  const { length, values } = data;
  const validity = data.nullCount > 0 ? data.nullBitmap : undefined;
  return createData(toArrowType(to), { length, values, validity, offsets: offsetsOf(data) });
}

function appendCast(builder: ColumnBuilder, value: unknown, from: DataType): void {
  // Decimals and times read as text, which must neither pass for a string nor fail as a number.
  const to = builder.type;
  const readsAsText = from.kind === 'decimal' || from.kind === 'time';
  const changesMeaning = readsAsText || (from.kind === 'string' && to.kind === 'decimal');
  if (value === null || from.kind === to.kind || !changesMeaning) builder.append(value);
  else if (from.kind === 'decimal' && to.kind === 'int') builder.appendText(value as string);
  else throw new ValueError(value, `is of the type ${printType(from)}, not ${printType(to)}`);
}

function holdsNarrowFloat(type: DataType): boolean {
  return (type.kind === 'float' && type.bits < 64) || childTypes(type).some(holdsNarrowFloat);
}

/** A builder rounds to its float type, which a cast must not. */
function refuseRounding(before: unknown, after: unknown, type: DataType): void {
  if (
    typeof before === 'number' &&
    typeof after === 'number' &&
    !Object.is(before + 0, after + 0)
  ) {
    throw new ValueError(before, `has more digits than ${printType(type)} holds`);
  }
  if (before instanceof Map && after instanceof Map) refuseRounding([...before], [...after], type);
  if (typeof before !== 'object' || before === null || ArrayBuffer.isView(before)) return;
  for (const [key, child] of Object.entries(before)) {
    refuseRounding(child, (after as Record<string, unknown>)[key], type);
  }
}
