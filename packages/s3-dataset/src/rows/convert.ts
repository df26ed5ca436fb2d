import {
  type DataType,
  isLakekitError,
  type Metadata,
  MetadataError,
  printType,
} from '@lakekit/metadata';
import { batchFromColumns, createBuilder, textReader } from '@lakekit/metadata/arrow';
import {
  adoptData,
  castData,
  columnsOf,
  locateError,
  nullColumn,
  toArrowType,
  ValueError,
  withinField,
} from '@lakekit/metadata/internal/columns';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { commonType, isNested, sameType } from '@lakekit/metadata/internal/schema';
import type { Data, RecordBatch } from 'apache-arrow';
import type { PartitionField } from '../format/table-schema.ts';
import { columnNamed } from './batches.ts';

const NUMBERS: readonly DataType['kind'][] = ['int', 'float', 'decimal'];

interface Place {
  readonly name: string;
  readonly rowsBefore: number;
}

/** Like `castData`, and also between text and other values, and from decimals to floats. */
export function convertData(data: Data, from: DataType, to: DataType, place: Place): Data {
  const goesByText =
    (to.kind === 'string' && !isNested(from) && from.kind !== 'string' && from.kind !== 'null') ||
    (from.kind === 'string' && (NUMBERS.includes(to.kind) || to.kind === 'bool')) ||
    (from.kind === 'decimal' && to.kind === 'float');
  return goesByText ? convertText(data, from, to, place) : castData(data, from, to, place);
}

/** A number must spell as its text did, but for zeros that end a fraction: 007 is not 7. */
function convertText(data: Data, from: DataType, to: DataType, { name, rowsBefore }: Place): Data {
  const [read, builder] = [textReader(data, from), createBuilder(to, data.length)];
  const essence = from.kind === 'decimal' ? significantDigits : withoutFinalZeros;
  let row = 0;
  try {
    for (; row < data.length; row++) {
      const text = read(row);
      if (text === null) builder.appendNull();
      else builder.appendText(text);
    }
    const converted = builder.finish();
    const readBack = textReader(converted, to);
    for (row = 0; NUMBERS.includes(to.kind) && row < data.length; row++) {
      if (essence(read(row) ?? '') === essence(readBack(row) ?? '')) continue;
      throw new ValueError(read(row), `would become ${readBack(row)} as ${printType(to)}`);
    }
    return converted;
  } catch (error) {
    throw locateError(withinField(error, name), rowsBefore + row + 1);
  }
}

function withoutFinalZeros(number: string): string {
  return number.includes('.') ? number.replace(/0+$/, '').replace(/\.$/, '') : number;
}

/** `0.00000015` and `1.5e-7` both give `15`. */
function significantDigits(number: string): string {
  return number.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '');
}

/**
 * Makes the batches of an input match `to`. The input's other columns are left out, and those that
 * it lacks are null, as are derived partitions, which are computed later.
 */
export async function* conformBatches(
  batches: AsyncIterable<RecordBatch>,
  from: Metadata,
  to: Metadata,
  partitioning: readonly PartitionField[],
  { canEvolve = false } = {},
): AsyncIterable<RecordBatch> {
  const derived = partitioning
    .filter(({ name, source }) => name !== source)
    .map(({ name }) => name);
  let rowsBefore = 0;
  for await (const batch of batches) {
    const columns = to.columns.map(({ name, dataType }) => {
      const own = derived.includes(name) ? undefined : from.getColumn(name);
      if (!own) return nullColumn(dataType, batch.numRows);
      const data = columnNamed(batch, from, name);
      try {
        return convertData(data, own.dataType, dataType, { name, rowsBefore });
      } catch (error) {
        throw canEvolve ? withEvolveAdvice(error, own.dataType, dataType) : error;
      }
    });
    yield batchFromColumns(to, columns, rowsBefore);
    rowsBefore += batch.numRows;
  }
}

function withEvolveAdvice(error: unknown, from: DataType, to: DataType): unknown {
  const wider = commonType(from, to);
  if (!isLakekitError(error, 'VALUE_INVALID') || !wider || sameType(wider, to)) return error;
  const remedy = `Correct the value, or use ${optionName('evolve', true)} to make the column ${printType(wider)}.`;
  return new MetadataError('VALUE_INVALID', error.problem, remedy, { details: error.details });
}

/** The same batch under a schema that differs only in the names of its columns and struct fields. */
export function renameBatch(batch: RecordBatch, to: Metadata): RecordBatch {
  const columns = to.columns.map(({ dataType }, slot) =>
    adoptData(columnsOf(batch)[slot] as Data, toArrowType(dataType)),
  );
  return batchFromColumns(to, columns);
}
