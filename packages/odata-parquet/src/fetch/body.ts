import type { ByteRange } from '@lakekit/metadata/parquet';

/** A body is drained at this size, which the processor's cache still holds. */
const WINDOW_BYTES = 512 * 1024;
/** The most that one read from a socket, or one step of unzipping, gives. */
export const CHUNK_BYTES = 64 * 1024;

/** Reads what it can of a body that is not whole yet, and gives the range that it is done with. */
export type Drain = (bytes: Buffer) => ByteRange | undefined;

/** Gathers the chunks of one body. With a drain it stays small, however long the body is. */
export class BodyBuffer {
  /** The bytes so far, drained or not. */
  received = 0;
  readonly #drain: Drain | undefined;
  #bytes: Buffer;
  #length = 0;
  #drainAt = WINDOW_BYTES;

  constructor(expected: number, drain: Drain | undefined) {
    const room = drain ? Math.min(expected, WINDOW_BYTES + CHUNK_BYTES) : expected;
    this.#bytes = Buffer.allocUnsafeSlow(room);
    this.#drain = drain;
  }

  /** What has not been drained. */
  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  append(chunk: Buffer): void {
    const length = this.#length + chunk.length;
    if (length > this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(length, this.#length * 2));
      larger.set(this.bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(chunk, this.#length);
    this.#length = length;
    this.received += chunk.length;
    if (this.#drain && length >= this.#drainAt) this.#cut(this.#drain(this.bytes));
  }

  #cut({ start, end }: ByteRange = { start: 0, end: 0 }): void {
    this.#bytes.copyWithin(start, end, this.#length);
    this.#length -= end - start;
    // What could not be read is tried again at twice the size, which keeps the time linear.
    this.#drainAt = Math.max(WINDOW_BYTES, this.#length * 2);
  }
}
