import { getBit, setBit } from '../layout.ts';

/**
 * Counts a builder's rows and notes which are null. It is an object of its own because V8 is slow
 * at the fields of a base class with a dozen subclasses, and these are touched for every value.
 */
export class RowSlots {
  length = 0;
  #capacity = 0;
  #validity: Uint8Array | undefined;
  readonly #resize: (capacity: number) => void;

  constructor(resize: (capacity: number) => void) {
    this.#resize = resize;
  }

  get capacity(): number {
    return this.#capacity;
  }

  /** Absent while no row is null. */
  get validity(): Uint8Array | undefined {
    return this.#validity?.subarray(0, (this.length + 7) >> 3);
  }

  /** Claims the next row. Call it before reading a buffer, which it may replace. */
  next(): number {
    if (this.length === this.#capacity) this.reserve(Math.max(16, this.#capacity * 2));
    return this.length++;
  }

  nextAsNull(): number {
    const row = this.next();
    this.#validity ??= allValid(this.#capacity);
    (this.#validity[row >> 3] as number) &= ~(1 << (row & 7));
    return row;
  }

  isNull(row: number): boolean {
    return this.#validity !== undefined && !getBit(this.#validity, row);
  }

  truncate(length: number): void {
    for (let row = length; this.#validity && row < this.length; row++) setBit(this.#validity, row);
    this.length = length;
  }

  reserve(capacity: number): void {
    if (capacity <= this.#capacity) return;
    this.#capacity = capacity;
    this.#resize(capacity);
    if (!this.#validity) return;
    const validity = allValid(capacity);
    validity.set(this.#validity);
    this.#validity = validity;
  }
}

function allValid(capacity: number): Uint8Array {
  return new Uint8Array((capacity + 7) >> 3).fill(0xff);
}
