import { type Data, RecordBatch, Struct } from 'apache-arrow';
import { columnsOf } from '../../arrow/batches/batch.ts';
import { batchesFromIpc } from '../../arrow/batches/ipc.ts';
import { createData } from '../../arrow/layout.ts';
import { toArrowSchema } from '../../arrow/schema.ts';
import { isValueError } from '../../arrow/values/value-error.ts';
import type { Metadata } from '../../schema/metadata.ts';
import { interpret, unsupportedFile } from '../errors.ts';
import { schemaFromText } from '../footer/schema.ts';
import { retype } from '../retype.ts';
import type { ParquetWasm } from '../wasm.ts';
import type { ParquetPart } from './part.ts';

const BATCH_ROWS = 65_536;

export function decodePart(wasm: ParquetWasm, part: ParquetPart): RecordBatch[] {
  const metadata = schemaFromText(part.schema);
  if (metadata.columns.length === 0) return [toBatch(part.file, metadata, [], part.rows)];
  return interpret(part.file, () => {
    const table = wasm.readParquet(part.bytes, { batchSize: BATCH_ROWS });
    const batches = batchesFromIpc(table.intoIPCStream());
    const rows = batches.reduce((sum, batch) => sum + batch.numRows, 0);
    if (rows !== part.rows) throw new Error(`a row group of ${part.rows} rows holds ${rows}`);
    return batches.map((batch) => toBatch(part.file, metadata, columnsOf(batch), batch.numRows));
  });
}

function toBatch(file: string, metadata: Metadata, stored: Data[], length: number): RecordBatch {
  const schema = toArrowSchema(metadata);
  const children = schema.fields.map(({ name, type }, slot) => {
    try {
      return retype(stored[slot] as Data, type);
    } catch (error) {
      if (!isValueError(error)) throw error;
      throw unsupportedFile(file, `in column "${name}", ${error.problem}`, name);
    }
  });
  const data = createData(new Struct(schema.fields), { length, children });
  return new RecordBatch(schema, data as Data<Struct>);
}
