import { holdsNul } from '../value-text.ts';

const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const ZERO = 0x30;
const BILLION = 1e9;

/** For each byte, the letter that follows a backslash in its place, or 0 if it stands for itself. */
const ESCAPES = new Uint8Array(256);
const LETTERS = { '\\': '\\', '\t': 't', '\n': 'n', '\r': 'r', '\0': '0' };
for (const [character, letter] of Object.entries(LETTERS)) {
  ESCAPES[character.charCodeAt(0)] = letter.charCodeAt(0);
}

/** Room for any field of fixed size, with its separator. Longer ones reserve their own. */
export const SMALL_FIELD_BYTES = 64;

/** A growing buffer of COPY text. Only `reserve`, `escaped` and `text` check for room. */
export class CopyOutput {
  bytes: Buffer;
  length = 0;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
  }

  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.bytes.length * 2, this.length + count));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }

  byte(byte: number): void {
    this.bytes[this.length++] = byte;
  }

  /** Short text that needs no escapes. */
  ascii(text: string): void {
    const { bytes, length } = this;
    for (let at = 0; at < text.length; at++) bytes[length + at] = text.charCodeAt(at);
    this.length = length + text.length;
  }

  /** Exactly `width` digits of a number from 0 to 2^31. */
  digits(number: number, width: number): void {
    const { bytes, length } = this;
    let rest = number | 0;
    for (let at = length + width - 1; at >= length; at--) {
      const tens = (rest / 10) | 0;
      bytes[at] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.length = length + width;
  }

  integer(safeInteger: number): void {
    if (safeInteger < 0) this.byte(MINUS);
    const size = Math.abs(safeInteger);
    if (size < BILLION) {
      this.digits(size, digitCount(size));
      return;
    }
    const high = Math.floor(size / BILLION);
    this.digits(high, digitCount(high));
    this.digits(size - high * BILLION, 9);
  }

  /** UTF-8, with what COPY would read as a separator or an escape spelt out. NUL is refused. */
  escaped(source: Buffer, start: number, end: number): void {
    this.reserve((end - start) * 2 + SMALL_FIELD_BYTES);
    const { bytes } = this;
    let { length } = this;
    for (let at = start; at < end; at++) {
      const byte = source[at] as number;
      const letter = ESCAPES[byte] as number;
      if (letter === 0) {
        bytes[length++] = byte;
      } else {
        if (byte === 0) throw holdsNul(source.toString('utf8', start, end));
        bytes[length++] = BACKSLASH;
        bytes[length++] = letter;
      }
    }
    this.length = length;
  }

  text(text: string): void {
    const source = Buffer.from(text);
    this.escaped(source, 0, source.length);
  }

  finish(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}

function digitCount(number: number): number {
  let count = 1;
  for (let limit = 10; number >= limit; limit *= 10) count++;
  return count;
}
