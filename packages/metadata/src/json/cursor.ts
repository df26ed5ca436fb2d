import { decodeUtf8 } from '../arrow/build/builder.ts';
import { bytesOf } from '../arrow/layout.ts';
import { LakekitError } from '../errors.ts';
import { MAX_TYPE_DEPTH } from '../types/data-type.ts';
import { BACKSLASH, codeUnitAt, ESCAPED_BYTES, unescapeBytes } from './escapes.ts';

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
const ZERO = 0x30;
const ESCAPE_START = /^\\(u[0-9a-fA-F]{0,3})?$/;

/** Bytes that are not JSON. Whoever knows the file or the URL adds the place. */
export class JsonSyntaxError extends LakekitError<'SYNTAX_INVALID'> {
  /** The bytes were right as far as they went, so more of them may mend it. */
  readonly isCutShort: boolean;

  constructor(problem: string, isCutShort = false) {
    const remedy = isCutShort ? 'Get the whole input again.' : 'Correct the JSON.';
    super('SYNTAX_INVALID', problem, remedy);
    this.isCutShort = isCutShort;
  }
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

  constructor(bytes: Uint8Array, line = 1) {
    this.bytes = bytesOf(bytes);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.end = bytes.length;
    this.line = line;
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
    const { bytes, end } = this;
    let hasEscapes = false;
    let at = this.at + 1;
    for (; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte === QUOTE) {
        this.at = at + 1;
        return hasEscapes;
      }
      if (byte < 0x20) break;
      if (byte !== BACKSLASH) continue;
      hasEscapes = true;
      this.#checkEscape(at++);
    }
    this.at = at;
    throw this.unexpected('a closing quote');
  }

  skipNumber(): void {
    if (this.#byteAt(this.at) === MINUS) this.at++;
    if (this.#byteAt(this.at) === ZERO) this.at++;
    else this.#skipDigits();
    if (this.#byteAt(this.at) === 0x2e) {
      this.at++;
      this.#skipDigits();
    }
    const after = this.#byteAt(this.at);
    if ((after | 0x20) === 0x65) this.#skipExponent();
    // A record never ends in a number, so one that ends the bytes may have lost digits.
    if (this.at === this.end) throw this.unexpected('more');
  }

  /** Moves past `null`, if that is the next value. */
  skipNull(): boolean {
    if (this.peek() !== NULL_START) return false;
    this.#skipWord('null');
    return true;
  }

  skipValue(): void {
    const byte = this.peek();
    if (byte === QUOTE) this.skipString();
    else if (startsNumber(byte)) this.skipNumber();
    else if (byte === OPEN_OBJECT) this.#skipObject();
    else if (byte === OPEN_ARRAY) this.#skipArray();
    else if (byte === NULL_START) this.#skipWord('null');
    else if (byte === 0x74) this.#skipWord('true');
    else if (byte === 0x66) this.#skipWord('false');
    else throw this.unexpected('a value');
  }

  /** A second cursor on the same bytes, for reading a value twice. */
  fork(at = this.at, line = this.line, depth = this.depth): JsonCursor {
    return Object.assign(new JsonCursor(this.bytes, line), { at, depth });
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

  #skipDigits(): void {
    const { bytes, end } = this;
    let at = this.at;
    while (at < end && isDigit(bytes[at] as number)) at++;
    if (at === this.at) throw this.unexpected('a digit');
    this.at = at;
  }

  #skipExponent(): void {
    const sign = this.#byteAt(++this.at);
    if (sign === MINUS || sign === 0x2b) this.at++;
    this.#skipDigits();
  }

  #skipWord(word: string): void {
    for (let index = 1; index < word.length; index++) {
      const byte = this.#byteAt(this.at + index);
      if (byte === word.charCodeAt(index)) continue;
      if (byte === END) this.at = this.end;
      throw this.unexpected('a value');
    }
    this.at += word.length;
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
