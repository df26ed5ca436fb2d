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

/** A worker takes as long to start as this many bytes of Arrow data take to encode. */
const LARGE_JOB_BYTES = 48 * 1024 * 1024;
const MAX_DEFAULT_WORKERS = 3;
const IDLE_MS = 2000;
/** The built file, also when this one runs from source. */
const WORKER = new URL('../../dist/codec/worker.js', import.meta.url);

const pools = new Map<number, Promise<Tinypool>>();

/** Encodes and decodes for one job: here while the job is small, and in workers once it is large. */
export class Codec {
  readonly #workers: number;
  #bytesUntilLarge: number;
  readonly #schemas = new WeakMap<FileFormat, string>();

  constructor({ workers }: WorkerOptions) {
    this.#workers = workers ?? Math.min(availableParallelism() - 1, MAX_DEFAULT_WORKERS);
    this.#bytesUntilLarge = workers === undefined ? LARGE_JOB_BYTES : 0;
  }

  /** Tells of about this many more bytes of Arrow data to come. */
  expect(bytes: number): void {
    this.#bytesUntilLarge -= bytes;
  }

  /** A Parquet file of these rows. */
  async encode(format: FileFormat, batches: readonly RecordBatch[]): Promise<Uint8Array> {
    if (!this.#usesWorkers || batches.length === 0) return encodeRowGroup(format, batches);
    const schema = this.#schemas.get(format) ?? format.stored.toJson();
    this.#schemas.set(format, schema);
    const ipc = batchesToIpc(batches);
    return this.#run({ schema, compression: format.compression, ipc }, ipc);
  }

  async decode(part: ParquetPart, hasColumns: boolean): Promise<RecordBatch[]> {
    if (!this.#usesWorkers || !hasColumns) return (await loadParquet()).decode(part);
    return batchesFromIpc(await this.#run({ part }, part.bytes));
  }

  get #usesWorkers(): boolean {
    return this.#workers > 0 && this.#bytesUntilLarge <= 0;
  }

  async #run(task: Task, bytes: Uint8Array): Promise<Uint8Array> {
    const pool = await poolOf(this.#workers);
    const result: TaskResult = await pool.run(task, { transferList: [bytes.buffer] as never });
    if (result instanceof Uint8Array) return result;
    throw new LakekitError(result.code, result.problem, result.remedy);
  }
}

function poolOf(maxThreads: number): Promise<Tinypool> {
  const settings = { filename: WORKER.href, minThreads: 0, maxThreads, idleTimeout: IDLE_MS };
  const start = async () => new (await import('tinypool')).Tinypool(settings);
  const pool = pools.get(maxThreads) ?? start();
  pools.set(maxThreads, pool);
  return pool;
}
