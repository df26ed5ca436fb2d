import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Metadata } from '@lakekit/metadata';
import {
  type Compression,
  joinPieces,
  loadParquetCodec,
  type ParquetCodec,
  type ParquetWasm,
} from '@lakekit/metadata/parquet';
import { type Draft, encodeDraft } from '@lakekit/metadata/parquet/draft';
import {
  errorOf,
  type Failure,
  isFailure,
  THREAD_SETTINGS,
  WorkerPool,
} from '@lakekit/metadata/workers';
import type { RecordBatch } from 'apache-arrow';
import type { EntitySet } from '../read/entity-set.ts';

/** Up to this many values in all, a worker would take longer to start than the work does. */
const SMALL_JOB_VALUES = 1_000_000;
/** A worker gets its next drafts early, as this thread may be busy when it needs one. */
const DRAFTS_PER_WORKER = 4;
/** Two keep up with the one thread that decodes. */
const MAX_DEFAULT_WORKERS = 2;

type Pool = WorkerPool<Draft | undefined, Uint8Array | Failure>;

const require = createRequire(import.meta.url);
let codec: Promise<ParquetCodec> | undefined;

function parquetWasm(): ParquetWasm {
  return require('parquet-wasm');
}

export function parquetCodec(): Promise<ParquetCodec> {
  codec ??= loadParquetCodec(async () => parquetWasm());
  return codec;
}

/**
 * Makes Parquet in workers, while this thread fetches and decodes. With one stage in each thread,
 * neither has to load and compile the code of the other.
 */
export class Encoder {
  readonly #workers: number;
  #starting: Promise<Pool> | undefined;
  #ready: Pool | undefined;
  #values = 0;
  #isClosed = false;

  constructor(workers = Math.min(availableParallelism() - 1, MAX_DEFAULT_WORKERS)) {
    this.#workers = workers;
  }

  /** How many row groups it takes to keep every thread at work. */
  get capacity(): number {
    return this.#workers + 2;
  }

  /** Starts the workers if this set is worth it, so that they are ready in time. */
  expect({ expectedRows = 0, declared }: Pick<EntitySet, 'expectedRows' | 'declared'>): void {
    this.#startFor(expectedRows * declared.length);
  }

  #startFor(values: number): void {
    if (values < SMALL_JOB_VALUES || this.#workers === 0 || this.#isClosed) return;
    this.#starting ??= this.#startPool();
  }

  /** A whole file. With no batches it is an empty table. */
  async encode(
    metadata: Metadata,
    batches: readonly RecordBatch[],
    compression: Compression | undefined,
  ): Promise<Uint8Array> {
    for (const { numRows, numCols } of batches) this.#values += numRows * numCols;
    this.#startFor(this.#values);
    const drafts = (await parquetCodec()).draft(metadata, batches, { compression });
    return Promise.all(Array.from(drafts, (draft) => this.#encodeDraft(draft))).then(joinPieces);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#starting)?.close();
  }

  /** Until a worker has started, and once one has died, this thread does the work. */
  async #encodeDraft(draft: Draft): Promise<Uint8Array> {
    if (!this.#ready?.isRunning) return encodeDraft(parquetWasm(), draft);
    const result = await this.#ready.run(draft, [draft.ipc.buffer]);
    if (isFailure(result)) throw errorOf(result);
    return result;
  }

  async #startPool(): Promise<Pool> {
    const { Tinypool } = await import('tinypool');
    const threads = new Tinypool({
      ...THREAD_SETTINGS,
      // Through dist, so that it is found from the sources too.
      filename: new URL('../../dist/write/worker.js', import.meta.url).href,
      minThreads: this.#workers,
      maxThreads: this.#workers,
      concurrentTasksPerWorker: DRAFTS_PER_WORKER,
    });
    const pool: Pool = new WorkerPool(threads);
    const welcome = () => {
      this.#ready = pool;
    };
    pool.run(undefined).then(welcome, () => {});
    return pool;
  }
}
