import { availableParallelism } from 'node:os';
import { LakekitError } from '@lakekit/metadata';
import { batchesFromIpc, batchesToIpc } from '@lakekit/metadata/arrow';
import type { ParquetPart } from '@lakekit/metadata/parquet';
import type { RecordBatch } from 'apache-arrow';
import type { Tinypool } from 'tinypool';
import type { WorkerOptions } from '../options.ts';
import {
  encodeRowGroup,
  type FileFormat,
  loadParquet,
  type Task,
  type TaskResult,
} from './tasks.ts';

/** Below this much Arrow data, a worker takes longer to start and warm up than it saves. */
const LARGE_JOB_BYTES = 256 * 1024 * 1024;
const MAX_DEFAULT_WORKERS = 3;
/** A worker has its next tasks at hand while this thread is busy with one of its own. */
const TASKS_PER_WORKER = 3;
const IDLE_MS = 2000;
/** The built file, also when this one runs from source. */
const WORKER = new URL('../../dist/codec/worker.js', import.meta.url);

const pools = new Map<number, Promise<Tinypool>>();

/** Encodes and decodes for one job: in this thread, and once the job is large in workers too. */
export class Codec {
  readonly #workers: number;
  readonly #schemas = new WeakMap<FileFormat, string>();
  /** Each is told whether a worker takes it. */
  readonly #waiting: ((isSent: boolean) => void)[] = [];
  #bytesUntilLarge: number;
  #sent = 0;
  #isTurnDue = false;

  constructor({ workers }: WorkerOptions) {
    this.#workers = workers ?? Math.min(availableParallelism() - 1, MAX_DEFAULT_WORKERS);
    this.#bytesUntilLarge = workers === undefined ? LARGE_JOB_BYTES : 0;
  }

  /** Tells of about this many more bytes of Arrow data to come. */
  expect(bytes: number): void {
    const wasSmall = this.#bytesUntilLarge > 0;
    this.#bytesUntilLarge -= bytes;
    // A worker can start while the rows are still being sorted. A failure comes again with a task.
    if (wasSmall && this.#bytesUntilLarge <= 0 && this.#workers > 0) {
      poolOf(this.#workers)
        .then((pool) => pool.run(undefined, { name: 'warmUp' }))
        .catch(() => {});
    }
  }

  /** A Parquet file of these rows. */
  async encode(format: FileFormat, batches: readonly RecordBatch[]): Promise<Uint8Array> {
    if (batches.length === 0 || !(await this.#turn())) return encodeRowGroup(format, batches);
    const schema = this.#schemas.get(format) ?? format.stored.toJson();
    this.#schemas.set(format, schema);
    const ipc = batchesToIpc(batches);
    return this.#send({ schema, compression: format.compression, ipc }, ipc);
  }

  async decode(part: ParquetPart, hasColumns: boolean): Promise<RecordBatch[]> {
    if (!hasColumns || !(await this.#turn())) return (await loadParquet()).decode(part);
    return batchesFromIpc(await this.#send({ part }, part.bytes));
  }

  #turn(): Promise<boolean> {
    return new Promise((start) => {
      this.#waiting.push(start);
      this.#dispatch();
    });
  }

  // This thread takes one task in each round of the event loop, which keeps the transfers going.
  #dispatch(): void {
    const room = this.#bytesUntilLarge <= 0 ? this.#workers * TASKS_PER_WORKER : 0;
    for (; this.#sent < room && this.#waiting.length > 0; this.#sent++)
      this.#waiting.shift()?.(true);
    if (this.#waiting.length === 0 || this.#isTurnDue) return;
    this.#isTurnDue = true;
    setImmediate(() => {
      this.#isTurnDue = false;
      this.#waiting.shift()?.(false);
      this.#dispatch();
    });
  }

  async #send(task: Task, bytes: Uint8Array): Promise<Uint8Array> {
    try {
      const pool = await poolOf(this.#workers);
      const result: TaskResult = await pool.run(task, { transferList: [bytes.buffer] as never });
      if (result instanceof Uint8Array) return result;
      throw new LakekitError(result.code, result.problem, result.remedy);
    } finally {
      this.#sent--;
      this.#dispatch();
    }
  }
}

function poolOf(maxThreads: number): Promise<Tinypool> {
  const start = async () => {
    const { Tinypool } = await import('tinypool');
    const limits = { minThreads: 0, maxThreads, concurrentTasksPerWorker: TASKS_PER_WORKER };
    // Frequent small collections free the buffers of finished tasks.
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    return new Tinypool({ filename: WORKER.href, idleTimeout: IDLE_MS, resourceLimits, ...limits });
  };
  const pool = pools.get(maxThreads) ?? start();
  pools.set(maxThreads, pool);
  return pool;
}
