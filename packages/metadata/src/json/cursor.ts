import { isUtf8 } from 'node:buffer';
import { decodeUtf8 } from '../arrow/values/utf8.ts';
import { bytesOf, viewOf } from '../byte-view.ts';
import { MAX_TYPE_DEPTH } from '../types/data-type.ts';
import { BACKSLASH, codeUnitAt, ESCAPED_BYTES, unescapeBytes } from './escapes.ts';
import { JsonSyntaxError } from './syntax-error.ts';
import * as words from './words.ts';

// V8 looks an import or export up at each use, which in these loops costs a sixth of their time.
const { byteOf, bytesBefore, lastWord, stringStops } = words;

export const QUOTE = 0x22;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const NULL_START = 0x6e;
export const LINE_FEED = 0x0a;
export const END = -1;
const COMMA = 0x2c;
const COLON = 0x3a;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const ZERO = 0x30;
const LETTER_E = 0x65;
/** A sign, the characters of a number that a double certainly keeps, and the byte after them. */
const PLAIN_NUMBER_BYTES = 17;
/** The last four bytes of each literal. */
const NULL_WORD = Buffer.from('null').readInt32LE();
const TRUE_WORD = Buffer.from('true').readInt32LE();
const FALSE_WORD = Buffer.from('alse').readInt32LE();
const ESCAPE_START = /^\\(u[0-9a-fA-F]{0,3})?$/;

function isAscii(byte: number): boolean {
  return byte < 0x80;
}

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

export function startsNumber(byte: number): boolean {
  return byte === MINUS || isDigit(byte);
}

/** A position in UTF-8 JSON (RFC 8259), and the steps that move it. Every step checks the syntax. */
export class JsonCursor {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly end: number;
  at = 0;
  line: number;
  /** How many objects and arrays are open. */
  depth = 0;
  /** Shared with its forks, so that the bytes are checked once. */
  #encoding: { isUtf8?: boolean } = {};

  constructor(bytes: Uint8Array, line = 1) {
    this.bytes = bytesOf(bytes);
    this.view = viewOf(bytes);
    this.end = bytes.length;
    this.line = line;
  }

  /** Whether all the bytes are valid UTF-8, but for a last character that may be cut short. */
  get isUtf8(): boolean {
    const { bytes } = this;
    const encoding = this.#encoding;
    encoding.isUtf8 ??= isUtf8(bytes.subarray(0, bytes.findLastIndex(isAscii) + 1));
    return encoding.isUtf8;
  }

  /** The four bytes from here on, the first lowest. Past the end they are 0. */
  wordAt(at: number): number {
    return at + 4 <= this.end ? this.view.getInt32(at, true) : lastWord(this.bytes, at);
  }

  /** Moves past white space and gives the next byte, or `END`. */
  peek(): number {
    const byte = this.#byteAt(this.at);
    return byte > 0x20 ? byte : this.#skipSpace();
  }

  /** Moves into an object or array. False if it is empty, and then it has been left again. */
  enter(open: number): boolean {
    if (this.peek() !== open) throw this.unexpected(String.fromCharCode(open));
    this.at++;
    // One level is the record itself.
    if (++this.depth > MAX_TYPE_DEPTH + 1) {
      throw new JsonSyntaxError(`The JSON is nested more than ${MAX_TYPE_DEPTH} deep.`);
    }
    // In ASCII each closing bracket stands two places after its opening one.
    if (this.peek() !== open + 2) return true;
    this.at++;
    this.depth--;
    return false;
  }

  /** After a member or item: true past a comma, false past the closing bracket. */
  next(close: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== close) {
      throw this.unexpected(`a comma or ${String.fromCharCode(close)}`);
    }
    this.at++;
    if (byte === COMMA) return true;
    this.depth--;
    return false;
  }

  /** Reads `"name":`. */
  readKey(): string {
    const key = this.readString();
    this.skipColon();
    return key;
  }

  skipColon(): void {
    if (this.peek() !== COLON) throw this.unexpected('a colon');
    this.at++;
  }

  readString(): string {
    if (this.peek() !== QUOTE) throw this.unexpected('a string in double quotes');
    const start = this.at;
    return this.textOf(start, this.skipString());
  }

  /** The text of the string that was just skipped. */
  textOf(start: number, hasEscapes: boolean): string {
    if (!hasEscapes) return decodeUtf8(this.bytes, start + 1, this.at - 1);
    const plain = unescapeBytes(this.bytes, start + 1, this.at - 1);
    return decodeUtf8(plain, 0, plain.length);
  }

  /** The next value as it is written. */
  readSource(): string {
    this.peek();
    const start = this.at;
    this.skipValue();
    return decodeUtf8(this.bytes, start, this.at);
  }

  /** From an opening quote to past the closing one. Tells whether the string has escapes. */
  skipString(): boolean {
    let hasEscapes = false;
    for (let at = this.at + 1; ; ) {
      const word = this.wordAt(at);
      const stops = stringStops(word);
      if (stops === 0) {
        at += 4;
        continue;
      }
      const plain = bytesBefore(stops);
      const stop = byteOf(word, plain);
      at += plain;
      if (stop === 0x22) {
        this.at = at + 1;
        return hasEscapes;
      }
      if (stop !== BACKSLASH) {
        this.at = at;
        throw this.unexpected('a closing quote');
      }
      this.#checkEscape(at);
      hasEscapes = true;
      at += 2;
    }
  }

  /** Moves past a number such as `-123.45` of up to 15 characters. Before any other value, NaN. */
  readPlainNumber(): number {
    const { bytes, end } = this;
    const isNegative = this.peek() === MINUS;
    if (this.at + PLAIN_NUMBER_BYTES >= end) return NaN;
    const first = isNegative ? this.at + 1 : this.at;
    const last = first + PLAIN_NUMBER_BYTES - 1;
    let at = first;
    let byte = bytes[at] as number;
    let digits = 0;
    for (; isDigit(byte) && at < last; byte = bytes[++at] as number) {
      digits = digits * 10 + (byte - ZERO);
    }
    if (at === first || (at > first + 1 && bytes[first] === ZERO)) return NaN;
    if (byte === POINT && at < last) {
      let divisor = 1;
      for (byte = bytes[++at] as number; isDigit(byte) && at < last; byte = bytes[++at] as number) {
        digits = digits * 10 + (byte - ZERO);
        divisor *= 10;
      }
      if (divisor === 1) return NaN;
      // Both operands are exact, so the one division rounds as a full parse would.
      digits /= divisor;
    }
    if (at === last || (byte | 0x20) === LETTER_E) return NaN;
    this.at = at;
    return isNegative ? -digits : digits;
  }

  skipNumber(): void {
    let at = this.#byteAt(this.at) === MINUS ? this.at + 1 : this.at;
    at = this.#byteAt(at) === ZERO ? at + 1 : this.#pastDigits(at);
    if (this.#byteAt(at) === POINT) at = this.#pastDigits(at + 1);
    if ((this.#byteAt(at) | 0x20) === LETTER_E) {
      const sign = this.#byteAt(at + 1);
      at = this.#pastDigits(sign === MINUS || sign === PLUS ? at + 2 : at + 1);
    }
    this.at = at;
    // A record never ends in a number, so one that ends the bytes may have lost digits.
    if (at === this.end) throw this.unexpected('more');
  }

  /** Moves past `null`, if that is the next value. */
  skipNull(): boolean {
    if (this.peek() !== NULL_START) return false;
    this.#skipLiteral('null', NULL_WORD);
    return true;
  }

  skipValue(): void {
    const byte = this.peek();
    if (byte === QUOTE) this.skipString();
    else if (startsNumber(byte)) this.skipNumber();
    else if (byte === OPEN_OBJECT) this.#skipObject();
    else if (byte === OPEN_ARRAY) this.#skipArray();
    else if (byte === NULL_START) this.skipNull();
    else if (byte === 0x74) this.#skipLiteral('true', TRUE_WORD);
    else if (byte === 0x66) this.#skipLiteral('false', FALSE_WORD);
    else throw this.unexpected('a value');
  }

  /** A second cursor on the same bytes, for reading a value twice. */
  fork(at = this.at, line = this.line, depth = this.depth): JsonCursor {
    const fork = new JsonCursor(this.bytes, line);
    fork.#encoding = this.#encoding;
    return Object.assign(fork, { at, depth });
  }

  unexpected(expected: string): JsonSyntaxError {
    if (this.at >= this.end) return new JsonSyntaxError('The JSON is cut short.', true);
    const found = JSON.stringify(this.bytes.toString('utf8', this.at, this.at + 20));
    return new JsonSyntaxError(`Expected ${expected}, but found ${found}.`);
  }

  /** Never reads past the end, which would slow down every later read at the same place. */
  #byteAt(at: number): number {
    return at < this.end ? (this.bytes[at] as number) : END;
  }

  #skipSpace(): number {
    const { bytes, end } = this;
    for (let at = this.at; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte === LINE_FEED) this.line++;
      else if (byte !== 0x20 && byte !== 0x0d && byte !== 0x09) {
        this.at = at;
        return byte;
      }
    }
    this.at = end;
    return END;
  }

  #checkEscape(at: number): void {
    if (ESCAPED_BYTES[this.#byteAt(at + 1) & 0xff] !== 0 || codeUnitAt(this.bytes, at) >= 0) return;
    const text = this.bytes.toString('latin1', at, at + 6);
    this.at = ESCAPE_START.test(text) ? this.end : at;
    throw this.unexpected('an escape such as \\n or \\\\');
  }

  #pastDigits(start: number): number {
    const { bytes, end } = this;
    let at = start;
    while (at < end && isDigit(bytes[at] as number)) at++;
    if (at > start) return at;
    this.at = start;
    throw this.unexpected('a digit');
  }

  /** The cursor stands at the literal's first letter. */
  #skipLiteral(literal: string, ending: number): void {
    if (this.wordAt(this.at + literal.length - 4) !== ending) throw this.#badLiteral(literal);
    this.at += literal.length;
  }

  #badLiteral(literal: string): JsonSyntaxError {
    const found = this.bytes.toString('latin1', this.at, this.at + literal.length);
    if (literal.startsWith(found)) this.at = this.end;
    return this.unexpected('a value');
  }

  #skipObject(): void {
    for (let more = this.enter(OPEN_OBJECT); more; more = this.next(CLOSE_OBJECT)) {
      if (this.peek() !== QUOTE) throw this.unexpected('a string in double quotes');
      this.skipString();
      this.skipColon();
      this.skipValue();
    }
  }

  #skipArray(): void {
    for (let more = this.enter(OPEN_ARRAY); more; more = this.next(CLOSE_ARRAY)) this.skipValue();
  }
}
