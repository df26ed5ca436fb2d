/** From this size on, a buffer is worth using again. */
const LARGE = 1024 * 1024;

/**
 * Room for the bodies of replies. Large ones are used again, as the garbage collector would let
 * hundreds of megabytes of them lie.
 */
export class BodyBuffers {
  readonly #spare: ArrayBuffer[] = [];

  /** At least this long, and with memory of its own, which can be moved to a worker. */
  take(length: number): Buffer {
    if (length < LARGE) return Buffer.allocUnsafeSlow(length);
    for (let spare = this.#spare.pop(); spare; spare = this.#spare.pop()) {
      if (spare.byteLength >= length) return Buffer.from(spare);
    }
    // The next page may be a little longer.
    return Buffer.allocUnsafeSlow(Math.ceil(length * 1.1));
  }

  /** Nothing may read the buffer afterwards. */
  giveBack(buffer: ArrayBuffer | undefined): void {
    if (buffer && buffer.byteLength >= LARGE) this.#spare.push(buffer);
  }
}
