import {
  batchesFromIpc,
  batchesToIpc,
  concatBatches,
  type Spool,
  type SpoolEntry,
  usedBytes,
} from '@lakekit/metadata/arrow';
import type { RecordBatch } from 'apache-arrow';

/** Batches that wait their turn, in memory or in a spool that many queues share. */
export class BatchQueue {
  /** Of all its batches, and of those that are in memory. */
  bytes = 0;
  heldBytes = 0;
  readonly #spool: Spool;
  #spooled: SpoolEntry[] = [];
  #held: RecordBatch[] = [];

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  push(batch: RecordBatch): void {
    const bytes = usedBytes(batch.data);
    this.#held.push(batch);
    this.bytes += bytes;
    this.heldBytes += bytes;
  }

  async spill(): Promise<void> {
    if (this.#held.length === 0) return;
    const ipc = batchesToIpc([concatBatches(this.#held)]);
    this.#held = [];
    this.heldBytes = 0;
    this.#spooled.push(await this.#spool.write(ipc));
  }

  /** Gives each batch in its order, and lets go of it. */
  async *drain(): AsyncIterable<RecordBatch> {
    for (const entry of this.#spooled.splice(0))
      yield* batchesFromIpc(await this.#spool.read(entry));
    for (let batch = this.#held.shift(); batch; batch = this.#held.shift()) yield batch;
  }
}
