// A thread that only decodes loads this file, so nothing here may import Arrow or zod.
import { crc32 } from 'node:zlib';
import { interpret, invalidFile } from '../errors.ts';
import type { ParquetWasm, WasmWindow } from '../wasm.ts';
import type { ParquetPart } from './part.ts';

const BATCH_ROWS = 65_536;
/** Some writers make one row group of a whole table, so a large one is decoded in windows. */
const WINDOW_VALUES = 4 * 1024 * 1024;
/** Each window copies the part into WebAssembly again. */
const MAX_WINDOWS = 32;

/** Each crash leaks some of parquet-wasm's stack, so the same bytes don't get a second try. */
const crashedParts = new Set<number>();

/** Some rows of a part. Plain data: it can cross threads. */
export interface Unpacked {
  /** An Arrow IPC stream, in a buffer of its own. */
  readonly ipc: Uint8Array;
  /** How many it must hold. */
  readonly rows: number;
}

/** The half of decoding that needs parquet-wasm. */
export function* unpackPart(wasm: ParquetWasm, part: ParquetPart): Iterable<Unpacked> {
  if (part.width === 0) return;
  const step = Math.ceil(Math.max(WINDOW_VALUES / part.width, part.rows / MAX_WINDOWS));
  for (let offset = 0; offset < part.rows; offset += step) {
    const limit = Math.min(step, part.rows - offset);
    const window = limit === part.rows ? {} : { offset, limit };
    yield { ipc: interpret(part.file, () => readWindow(wasm, part, window)), rows: limit };
  }
}

function readWindow(wasm: ParquetWasm, part: ParquetPart, window: WasmWindow): Uint8Array {
  const crashed = (cause?: unknown) =>
    invalidFile(part.file, 'a row group is damaged, or does not fit in memory', cause);
  if (crashedParts.size > 0 && crashedParts.has(crc32(part.bytes))) throw crashed();
  try {
    const table = wasm.readParquet(part.bytes, { batchSize: BATCH_ROWS, ...window });
    return table.intoIPCStream();
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'RuntimeError') throw error;
    crashedParts.add(crc32(part.bytes));
    throw crashed(error);
  }
}
