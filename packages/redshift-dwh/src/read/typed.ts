import { type DataType, isLakekitError, type Metadata } from '@lakekit/metadata';
import { createBuilder, type TableSource, textReader } from '@lakekit/metadata/arrow';
import { castData, columnsOf, nullColumn } from '@lakekit/metadata/internal/columns';
import { isNested, readNotes, refuseLostOffsets } from '@lakekit/metadata/internal/schema';
import type { Data } from 'apache-arrow';
import { WarehouseError } from '../errors.ts';
import { type Column, type Source, TEXT } from '../model/warehouse.ts';
import { slotsInSchema } from './match-columns.ts';
import { type FolderValues, folderColumn } from './partitions.ts';
import type { Rows } from './rows.ts';

/** A table that has types of its own: a Parquet file, or rows that a program passed. */
export interface TypedInput {
  readonly table: TableSource;
  readonly url: string;
  readonly index: number;
  /** Values for columns that the table lacks. */
  readonly constants: FolderValues;
}

const ROWS_PER_BATCH = 16_384;

/** A column that a scan has filled with nulls, as its input lacks it, does not count. */
export function columnsSeenIn(source: Source, { table, url, constants }: TypedInput): string[] {
  const { absent = [] } = readNotes(table.metadata);
  const present = table.metadata.columnNames.filter((name) => !absent.includes(name));
  const slots = slotsInSchema(source, table.metadata.select(present), url);
  const seen = source.columns.filter(
    ({ name }, index) => slots[index] !== -1 || constants.has(name),
  );
  return seen.map(({ name }) => name);
}

/** Matches columns by name, and converts a value only where that is exact. */
export async function* typedRows(source: Source, input: TypedInput): AsyncIterable<Rows> {
  const { table, url, index } = input;
  const slots = slotsInSchema(source, table.metadata, url);
  const notes = readNotes(table.metadata);
  for (const [at, { type }] of source.columns.entries()) {
    const given = table.metadata.columns[slots[at] ?? -1];
    if (given) refuseLostOffsets(notes, given.name, type);
  }
  let rowsBefore = 0;
  for await (const whole of table.batches) {
    for (let start = 0; start < whole.numRows; start += ROWS_PER_BATCH) {
      const batch = whole.slice(start, Math.min(start + ROWS_PER_BATCH, whole.numRows));
      const { numRows: length } = batch;
      const place = { input, rowsBefore, length };
      const columns = source.columns.map((column, at) => {
        const slot = slots[at] ?? -1;
        return landColumn(column, columnsOf(batch)[slot], typeAt(table.metadata, slot), place);
      });
      const places = Array.from({ length }, (_, row) => rowsBefore + row + 1);
      yield { columns, files: new Array(length).fill(index), places };
      rowsBefore += length;
    }
  }
}

function typeAt(metadata: Metadata, slot: number): DataType {
  return metadata.columns[slot]?.dataType ?? TEXT;
}

function landColumn(
  column: Column,
  data: Data | undefined,
  found: DataType,
  { input, rowsBefore, length }: { input: TypedInput; rowsBefore: number; length: number },
): Data {
  const { name, type } = column;
  if (!data) {
    const text = input.constants.get(name) ?? null;
    if (text === null) return nullColumn(type, length);
    return folderColumn(column, new Array(length).fill(text), input.url);
  }
  try {
    if (!isNested(found)) return castData(data, found, type, { name, rowsBefore });
    const builder = createBuilder(TEXT, length);
    const read = textReader(data, found);
    for (let row = 0; row < length; row++) builder.append(read(row));
    return builder.finish();
  } catch (error) {
    if (!isLakekitError(error, 'VALUE_INVALID')) throw error;
    const details = { ...error.details, file: input.url };
    throw new WarehouseError('LOAD_FAILED', `${input.url}: ${error.problem}`, error.remedy, {
      details,
    });
  }
}
