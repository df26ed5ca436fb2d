/** Bytes in Thrift's compact protocol. It grows as needed. */
export class Output {
  #bytes: Buffer;
  at = 0;

  constructor(capacity: number) {
    this.#bytes = Buffer.allocUnsafe(capacity);
  }

  byte(value: number): void {
    if (this.at === this.#bytes.length) this.#grow(1);
    this.#bytes[this.at++] = value;
  }

  varint(unsigned: number): void {
    let rest = unsigned;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.byte(rest | 0x80);
    this.byte(rest);
  }

  integer(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  copy(bytes: Uint8Array): void {
    if (this.at + bytes.length > this.#bytes.length) this.#grow(bytes.length);
    this.#bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  text(value: string): void {
    const length = Buffer.byteLength(value);
    this.varint(length);
    if (this.at + length > this.#bytes.length) this.#grow(length);
    this.at += this.#bytes.write(value, this.at);
  }

  written(): Uint8Array {
    return this.#bytes.subarray(0, this.at);
  }

  #grow(more: number): void {
    const larger = Buffer.allocUnsafe((this.at + more) * 2);
    larger.set(this.written());
    this.#bytes = larger;
  }
}
