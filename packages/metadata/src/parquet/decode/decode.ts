import { crc32 } from 'node:zlib';
import { type Data, RecordBatch, Struct } from 'apache-arrow';
import { columnsOf } from '../../arrow/batches/batch.ts';
import { batchesFromIpc } from '../../arrow/batches/ipc.ts';
import { createData } from '../../arrow/layout.ts';
import { toArrowSchema } from '../../arrow/schema.ts';
import { isValueError } from '../../arrow/values/value-error.ts';
import type { Metadata } from '../../schema/metadata.ts';
import { interpret, invalidFile, unsupportedFile } from '../errors.ts';
import { schemaFromText } from '../footer/schema.ts';
import { retype } from '../retype.ts';
import type { ParquetWasm, WasmWindow } from '../wasm.ts';
import type { ParquetPart } from './part.ts';

const BATCH_ROWS = 65_536;
/** Some writers make one row group of a whole table, so a large one is decoded in windows. */
const WINDOW_VALUES = 4 * 1024 * 1024;
/** Each window copies the part into WebAssembly again. */
const MAX_WINDOWS = 32;

/** Each crash leaks some of parquet-wasm's stack, so the same bytes don't get a second try. */
const crashedParts = new Set<number>();

export function* decodePart(wasm: ParquetWasm, part: ParquetPart): Iterable<RecordBatch> {
  const metadata = schemaFromText(part.schema);
  const width = metadata.columns.length;
  if (width === 0) return yield toBatch(part.file, metadata, [], part.rows);
  const step = Math.ceil(Math.max(WINDOW_VALUES / width, part.rows / MAX_WINDOWS));
  for (let offset = 0; offset < part.rows; offset += step) {
    const limit = Math.min(step, part.rows - offset);
    yield* interpret(part.file, () => {
      const batches = readWindow(wasm, part, limit === part.rows ? {} : { offset, limit });
      const rows = batches.reduce((sum, batch) => sum + batch.numRows, 0);
      if (rows !== limit)
        throw new Error(`a row group of ${part.rows} rows holds ${offset + rows}`);
      return batches.map((batch) => toBatch(part.file, metadata, columnsOf(batch), batch.numRows));
    });
  }
}

function readWindow(wasm: ParquetWasm, part: ParquetPart, window: WasmWindow): RecordBatch[] {
  const crashed = (cause?: unknown) =>
    invalidFile(part.file, 'a row group is damaged, or does not fit in memory', cause);
  if (crashedParts.size > 0 && crashedParts.has(crc32(part.bytes))) throw crashed();
  try {
    const table = wasm.readParquet(part.bytes, { batchSize: BATCH_ROWS, ...window });
    return batchesFromIpc(table.intoIPCStream());
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'RuntimeError') throw error;
    crashedParts.add(crc32(part.bytes));
    throw crashed(error);
  }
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
