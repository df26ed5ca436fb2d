import { PassThrough } from 'node:stream';
import { mapConcurrently } from '@lakekit/metadata';
import { concatBatches, RowGrouper, Spool, usedBytes } from '@lakekit/metadata/arrow';
import type { RecordBatch } from 'apache-arrow';
import { Budget, sumOf } from '../concurrency.ts';
import { concurrencyOf, type StoreOptions } from '../options.ts';
import { BatchQueue } from './batch-queue.ts';
import type { FileWriter } from './file-writer.ts';
import { Splitter } from './splitter.ts';

const MIB = 1024 * 1024;
/** Input is sorted this much at a time, so that each partition gets a piece worth handling. */
const RUN_BYTES = 16 * MIB;
const RUN_ROWS = 1_000_000;
/** Past this, the rows that wait for their partition's file go to a temporary file. */
const HELD_BYTES = 128 * MIB;
/** A partition with this much is written while the input still comes in, a few at a time. */
const LANE_BYTES = 16 * MIB;
const MAX_LANES = 2;
/** For the partitions that are being written at the end, and the most that one of them takes. */
const WRITING_BYTES = 64 * MIB;
const PARTITION_BYTES = 32 * MIB;

/** Rows that go into a partition ahead of the input's, and are read only in its turn. */
export interface Carried {
  /** As Arrow data, roughly. */
  readonly bytes: number;
  readonly batches: () => AsyncIterable<RecordBatch>;
}

interface Lane {
  readonly input: PassThrough;
  readonly written: Promise<void>;
}

/**
 * Writes rows that come in any order into one run of files for each partition, in bounded memory.
 * Partitions are named by their folders in our spelling.
 */
export class Sink {
  readonly #writer: FileWriter;
  readonly #folderOf: (partition: string) => string;
  readonly #options: StoreOptions;
  readonly #splitter: Splitter;
  readonly #spool = new Spool(0);
  readonly #queues = new Map<string, BatchQueue>();
  readonly #lanes = new Map<string, Lane>();
  #rows = 0;

  constructor(writer: FileWriter, folderOf: (partition: string) => string, options: StoreOptions) {
    this.#writer = writer;
    this.#folderOf = folderOf;
    this.#options = options;
    this.#splitter = new Splitter(writer.format);
  }

  /** Returns the number of rows in `batches`. However it ends, no upload is left running. */
  async write(
    batches: AsyncIterable<RecordBatch> | Iterable<RecordBatch>,
    carried: ReadonlyMap<string, Carried> = new Map(),
  ): Promise<number> {
    try {
      const runs = new RowGrouper(RUN_ROWS, RUN_BYTES);
      for await (const batch of batches) {
        this.#options.signal?.throwIfAborted();
        for (const run of runs.add(batch)) await this.#sort(run, false);
      }
      await this.#sort(runs.flush(), true);
      for (const partition of this.#lanes.keys()) await this.#closeLane(partition);
      await this.#writeRest(carried);
      return this.#rows;
    } finally {
      for (const { input } of this.#lanes.values()) input.destroy();
      await Promise.allSettled([...this.#lanes.values()].map(({ written }) => written));
      await this.#spool.close();
    }
  }

  async #sort(run: readonly RecordBatch[], isLast: boolean): Promise<void> {
    if (run.length === 0) return;
    const bytes = sumOf(run, (batch) => usedBytes(batch.data));
    this.#writer.codec.expect(bytes);
    this.#rows += sumOf(run, (batch) => batch.numRows);
    const idle = new Set(this.#lanes.keys());
    for (const [partition, batch] of this.#splitter.split(concatBatches(run))) {
      idle.delete(partition);
      await this.#place(partition, batch);
    }
    if (isLast) return;
    // Sorted input has moved on from these, and their lanes can serve the next.
    for (const partition of idle) await this.#closeLane(partition);
    await this.#relieve();
    if (this.#lanes.size > 0) return;
    this.#options.onProgress?.({ phase: 'sorting', done: this.#rows, unit: 'rows' });
  }

  async #place(partition: string, batch: RecordBatch): Promise<void> {
    const lane = this.#lanes.get(partition);
    if (lane) {
      const taken = new Promise((resolve) => lane.input.write(batch, resolve));
      await Promise.race([taken, lane.written]);
      return;
    }
    const queue = this.#queues.get(partition) ?? new BatchQueue(this.#spool);
    this.#queues.set(partition, queue);
    queue.push(batch);
  }

  async #relieve(): Promise<void> {
    for (const [partition, queue] of this.#queues) {
      if (queue.bytes >= LANE_BYTES && this.#lanes.size < MAX_LANES)
        this.#openLane(partition, queue);
    }
    const queues = [...this.#queues.values()];
    if (sumOf(queues, (queue) => queue.heldBytes) < HELD_BYTES) return;
    await mapConcurrently(queues, 4, (queue) => queue.spill());
  }

  #openLane(partition: string, queue: BatchQueue): void {
    this.#queues.delete(partition);
    const input = new PassThrough({ objectMode: true, highWaterMark: 0 });
    const written = this.#writer.write(this.#folderOf(partition), inTurn(queue.drain(), input));
    // Its failure surfaces with the next batch for it, or when it is closed.
    written.catch(() => {});
    this.#lanes.set(partition, { input, written });
  }

  async #closeLane(partition: string): Promise<void> {
    const lane = this.#lanes.get(partition);
    lane?.input.end();
    await lane?.written;
    this.#lanes.delete(partition);
  }

  async #writeRest(carried: ReadonlyMap<string, Carried>): Promise<void> {
    const partitions = [...new Set([...this.#queues.keys(), ...carried.keys()])].sort();
    const budget = new Budget(WRITING_BYTES);
    await mapConcurrently(partitions, concurrencyOf(this.#options), (partition) => {
      const [first, second] = [carried.get(partition), this.#queues.get(partition)];
      const bytes = (first?.bytes ?? 0) + (second?.bytes ?? 0);
      return budget.spend(Math.min(bytes, PARTITION_BYTES), () =>
        this.#writer.write(this.#folderOf(partition), inTurn(first?.batches(), second?.drain())),
      );
    });
  }
}

async function* inTurn(
  ...sources: (AsyncIterable<RecordBatch> | undefined)[]
): AsyncIterable<RecordBatch> {
  for (const source of sources) if (source) yield* source;
}
