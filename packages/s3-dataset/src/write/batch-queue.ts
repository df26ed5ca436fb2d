import type { Metadata } from '@lakekit/metadata';
import {
  batchesFromIpc,
  batchesToIpc,
  batchFromColumns,
  concatData,
  type Spool,
  type SpoolEntry,
  usedBytes,
} from '@lakekit/metadata/arrow';
import type { Data, RecordBatch } from 'apache-arrow';

/** Rows that wait their turn, in memory or in a spool that many queues share. */
export class BatchQueue {
  /** Of all its rows, as Arrow data. */
  bytes = 0;
  readonly #metadata: Metadata;
  readonly #spool: Spool;
  readonly #spooled: SpoolEntry[] = [];
  readonly #held: Data[] = [];

  constructor(metadata: Metadata, spool: Spool) {
    this.#metadata = metadata;
    this.#spool = spool;
  }

  /** @param rows A batch's `data`, or a slice of it, which costs far less to make than a batch. */
  push(rows: Data): void {
    this.#held.push(rows);
    this.bytes += usedBytes(rows);
  }

  async spill(): Promise<void> {
    if (this.#held.length === 0) return;
    this.#spooled.push(await this.#spool.write(batchesToIpc([this.#takeHeld()])));
  }

  /** Gives the rows in their order, and lets go of them. */
  async *drain(): AsyncIterable<RecordBatch> {
    for (const entry of this.#spooled.splice(0)) {
      yield* batchesFromIpc(await this.#spool.read(entry));
    }
    if (this.#held.length > 0) yield this.#takeHeld();
  }

  #takeHeld(): RecordBatch {
    const held = this.#held.splice(0);
    const rows = held.length === 1 ? (held[0] as Data) : concatData(held);
    return batchFromColumns(this.#metadata, rows.children);
  }
}
