import { viewOf } from '../../byte-view.ts';
import { holdsNul } from '../value-text.ts';

const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const BILLION = 1e9;
/** `\N` and a tab, as the low bytes of a word. */
const NULL_AND_TAB = 0x09_4e_5c;
const POWERS_OF_TEN = Int32Array.from({ length: 10 }, (_, exponent) => 10 ** exponent);
/** The two digits of each number below 100, as the bytes of one little-endian value. */
const PAIRS = Uint16Array.from(
  { length: 100 },
  (_, number) => ZERO + Math.floor(number / 10) + ((ZERO + (number % 10)) << 8),
);

/** For each byte, the letter that follows a backslash in its place, or 0 if it stands for itself. */
const ESCAPES = new Uint8Array(256);
const LETTERS = { '\\': '\\', '\t': 't', '\n': 'n', '\r': 'r', '\0': '0' };
for (const [character, letter] of Object.entries(LETTERS)) {
  ESCAPES[character.charCodeAt(0)] = letter.charCodeAt(0);
}
const SPECIAL_BYTES = Object.keys(LETTERS).map((character) => character.charCodeAt(0));

/** Spares each short text a buffer of its own. */
const scratch = Buffer.alloc(16 * 1024);

/** Room for any field of fixed size, with its separator. Longer ones reserve their own. */
export const SMALL_FIELD_BYTES = 64;

/** A growing buffer of COPY text. Only `reserve`, `plain`, `escaped` and `text` check for room. */
export class CopyOutput {
  bytes: Buffer;
  length = 0;
  #view: DataView;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.#view = viewOf(this.bytes);
  }

  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.#grow(count);
  }

  #grow(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(this.bytes.length * 2, this.length + count));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.#view = viewOf(larger);
  }

  byte(byte: number): void {
    this.bytes[this.length++] = byte;
  }

  /** A null and the tab after it. */
  nullField(): void {
    this.#view.setInt32(this.length, NULL_AND_TAB, true);
    this.length += 3;
  }

  /** Short text that needs no escapes. */
  ascii(text: string): void {
    const { bytes, length } = this;
    for (let at = 0; at < text.length; at++) bytes[length + at] = text.charCodeAt(at);
    this.length = length + text.length;
  }

  /** A separator, and the two digits of a number below 100. */
  pairAfter(separator: number, number: number): void {
    this.#view.setInt32(this.length, separator | ((PAIRS[number] as number) << 8), true);
    this.length += 3;
  }

  /** Exactly `width` digits of a number from 0 to 2^31. */
  digits(number: number, width: number): void {
    const { length } = this;
    let rest = number | 0;
    let at = length + width - 2;
    for (; at >= length; at -= 2) {
      const hundreds = (rest / 100) | 0;
      this.#view.setUint16(at, PAIRS[rest - hundreds * 100] as number, true);
      rest = hundreds;
    }
    if (at + 1 === length) this.bytes[length] = ZERO + rest;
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

  /** The number `unscaled / 10 ** scale`, with a `scale` of 1 to 9 decimals. */
  decimal(unscaled: number, scale: number): void {
    if (unscaled < 0) this.byte(MINUS);
    const size = Math.abs(unscaled);
    const one = POWERS_OF_TEN[scale] as number;
    const whole = Math.floor(size / one);
    this.integer(whole);
    this.byte(DOT);
    this.digits(size - whole * one, scale);
  }

  /** Takes back the zeros that end a fraction. */
  trimZeros(): void {
    while (this.bytes[this.length - 1] === ZERO) this.length--;
  }

  /** Copies bytes that need no escapes, four at a time. */
  plain(source: DataView, start: number, end: number): void {
    this.reserve(end - start + SMALL_FIELD_BYTES);
    const view = this.#view;
    const shift = this.length - start;
    let at = start;
    for (; at + 4 <= end; at += 4) view.setInt32(at + shift, source.getInt32(at, true), true);
    for (; at < end; at++) view.setUint8(at + shift, source.getUint8(at));
    this.length = end + shift;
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
    const fits = text.length * 3 <= scratch.length;
    const source = fits ? scratch : Buffer.allocUnsafe(Buffer.byteLength(text));
    this.escaped(source, 0, source.write(text));
  }

  finish(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}

/** Whether `escaped` would do more than copy these bytes. */
export function needsEscapes(bytes: Buffer): boolean {
  return SPECIAL_BYTES.some((byte) => bytes.includes(byte));
}

/** Of a number below a billion. */
function digitCount(number: number): number {
  let count = 1;
  while (number >= (POWERS_OF_TEN[count] as number)) count++;
  return count;
}
