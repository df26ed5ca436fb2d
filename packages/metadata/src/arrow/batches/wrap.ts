import { type Data, RecordBatch, Schema, Struct } from 'apache-arrow';
import { MetadataError } from '../../errors.ts';
import { createData } from '../layout.ts';

const NO_COLUMNS = new Schema([]);
const NO_ROWS = createData(new Struct([]), { length: 0 }) as Data<Struct>;

/** `new RecordBatch` copies the schema and its fields, and a table then compares every copy. */
export function wrapColumns(schema: Schema, children: Data[], length: number): RecordBatch {
  if (children.length !== schema.fields.length || children.some((data) => data.length !== length)) {
    const problem = 'A batch lacks a column, or its columns differ in length.';
    throw new MetadataError('INPUT_INVALID', problem, 'Give each column a value for each row.');
  }
  const data = createData(new Struct(schema.fields), { length, children });
  return Object.assign(new RecordBatch(NO_COLUMNS, NO_ROWS), { schema, data });
}
