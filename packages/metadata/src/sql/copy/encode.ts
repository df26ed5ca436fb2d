import type { Data, RecordBatch } from 'apache-arrow';
import { validityOf } from '../../arrow/layout.ts';
import { locateError, withinField } from '../../arrow/values/value-error.ts';
import type { Metadata } from '../../schema/metadata.ts';
import { parameterText, type SqlValue } from '../literals.ts';
import { type FieldWriter, fieldWriter } from './fields.ts';
import { CopyOutput, SMALL_FIELD_BYTES } from './output.ts';

const TAB = 0x09;
const NEWLINE = 0x0a;
const NULL = '\\N';

export interface CopyTextOptions {
  /** Values that start every line, such as the id of a load or a file. */
  readonly leading?: readonly SqlValue[] | undefined;
  /** Puts each row's number, counted from 1, between the leading values and the columns. */
  readonly numbered?: boolean | undefined;
  /** How many rows came before, for row numbers in the text and in errors. */
  readonly rowsBefore?: number | undefined;
  /** Names the input in errors, as in `sales.parquet, row 7`. */
  readonly label?: string | undefined;
  /** Writes flat lists as JSON, like all else that is nested, and not as PostgreSQL arrays. */
  readonly listsAsJson?: boolean | undefined;
}

/** One line of COPY text a row. The result has its own memory, so it can be transferred. */
export function batchToCopyText(
  metadata: Metadata,
  batch: RecordBatch,
  options: CopyTextOptions = {},
): Uint8Array {
  const { rowsBefore = 0, label } = options;
  const rows = batch.numRows;
  const output = new CopyOutput(rows * (metadata.columns.length + 2) * 12);
  const extras = extraWriters(output, options);
  const writers = [...extras, ...columnWriters(metadata, batch, output, options)];
  let row = 0;
  let slot = 0;
  try {
    for (; row < rows; row++) {
      for (slot = 0; slot < writers.length; slot++) {
        output.reserve(SMALL_FIELD_BYTES);
        (writers[slot] as FieldWriter)(row);
        output.byte(slot === writers.length - 1 ? NEWLINE : TAB);
      }
    }
  } catch (error) {
    const number = rowsBefore + row + 1;
    const column = metadata.columnNames[slot - extras.length] ?? '';
    throw locateError(withinField(error, column), number, label && `${label}, row ${number}`);
  }
  return output.finish();
}

function extraWriters(output: CopyOutput, options: CopyTextOptions): FieldWriter[] {
  const { leading = [], numbered, rowsBefore = 0 } = options;
  const writers = leading.map(parameterText).map((text): FieldWriter => {
    if (text === null) return () => output.ascii(NULL);
    const bytes = Buffer.from(text);
    return () => output.escaped(bytes, 0, bytes.length);
  });
  return numbered ? [...writers, (row) => output.integer(rowsBefore + row + 1)] : writers;
}

function columnWriters(
  metadata: Metadata,
  batch: RecordBatch,
  output: CopyOutput,
  { listsAsJson = false }: CopyTextOptions,
): FieldWriter[] {
  return metadata.columns.map(({ dataType }, slot) => {
    const data = batch.data.children[slot] as Data;
    const write = fieldWriter(data, dataType, output, listsAsJson);
    const isValid = validityOf(data);
    return isValid ? (row) => (isValid(row) ? write(row) : output.ascii(NULL)) : write;
  });
}
