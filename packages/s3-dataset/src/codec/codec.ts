import { availableParallelism } from 'node:os';
import {
  joinPieces,
  loadParquetCodec,
  type ParquetCodec,
  type ParquetPart,
} from '@lakekit/metadata/parquet';
import type { Unpacked } from '@lakekit/metadata/parquet/unpack';
import type { RecordBatch } from 'apache-arrow';
import type { WorkerOptions } from '../options.ts';
import { Crew } from './crew.ts';
import type { FileFormat } from './file-format.ts';
import { loadWasm, type Result, type Task } from './tasks.ts';

/** Below this much Arrow data, a worker takes longer to start than it saves. */
const LARGE_JOB_BYTES = 96 * 1024 * 1024;
/** However small a file is, parquet-wasm takes as long for it as for this much data. */
const BYTES_PER_FILE = 32 * 1024;
const MAX_DEFAULT_WORKERS = 3;

let parquet: Promise<ParquetCodec> | undefined;

export function loadParquet(): Promise<ParquetCodec> {
  parquet ??= loadParquetCodec(async () => loadWasm());
  return parquet;
}

/** Encodes and decodes for one job: in this thread, and once the job is large in workers too. */
export class Codec {
  readonly #crew: Crew;
  readonly #largeBytes: number;
  #expectedBytes = 0;
  #decodedBytes = 0;

  constructor({ workers }: WorkerOptions) {
    this.#crew = Crew.of(workers ?? Math.min(availableParallelism() - 1, MAX_DEFAULT_WORKERS));
    this.#largeBytes = workers === undefined ? LARGE_JOB_BYTES : 0;
  }

  /** Tells of about this many more bytes of Arrow data, and files, to come. */
  expect(bytes: number, files = 0): void {
    this.#expectedBytes += bytes + files * BYTES_PER_FILE;
    // A worker can start while the rows are still being sorted. A failure comes again with a task.
    if (this.#isLarge()) this.#crew.start().catch(() => {});
  }

  /** A Parquet file of these rows. */
  async encode(format: FileFormat, batches: readonly RecordBatch[]): Promise<Uint8Array> {
    const options = { compression: format.compression, storedMetadata: format.stored };
    const pieces: Uint8Array[] = [];
    for (const draft of (await loadParquet()).draft(format.columns, batches, options)) {
      pieces.push((await this.#run({ draft })) as Uint8Array);
    }
    return joinPieces(pieces);
  }

  async decode(part: ParquetPart): Promise<RecordBatch[]> {
    const unpacked = (await this.#run({ part })) as Unpacked[];
    for (const { ipc } of unpacked) this.#decodedBytes += ipc.length;
    return (await loadParquet()).batchesOf(part, unpacked);
  }

  async #run(task: Task): Promise<Result> {
    if (this.#isLarge()) await this.#crew.start();
    return this.#crew.run(task);
  }

  #isLarge(): boolean {
    return Math.max(this.#expectedBytes, this.#decodedBytes) >= this.#largeBytes;
  }
}
