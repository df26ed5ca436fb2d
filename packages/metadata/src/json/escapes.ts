import { ValueError } from '../arrow/values/value-error.ts';

export const BACKSLASH = 0x5c;
const LETTER_U = 0x75;

/** The byte that each one-letter escape stands for, by its letter. 0 for every other byte. */
export const ESCAPED_BYTES = new Uint8Array(256);
for (const letter of '"\\/bfnrt') {
  ESCAPED_BYTES[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);
}

const HEX_DIGITS = new Int32Array(256).fill(-1);
for (const digit of '0123456789abcdefABCDEF') {
  HEX_DIGITS[digit.charCodeAt(0)] = Number.parseInt(digit, 16);
}

/** Shared, to spare the heap. A longer string gets room of its own, which is not kept. */
const scratch = new Uint8Array(64 * 1024);

/** The code unit of the `\uXXXX` that starts here. Negative if there is none. */
export function codeUnitAt(bytes: Uint8Array, at: number): number {
  if (at + 6 > bytes.length || bytes[at] !== BACKSLASH || bytes[at + 1] !== LETTER_U) return -1;
  let unit = 0;
  for (let digit = at + 2; digit < at + 6; digit++) {
    unit = (unit << 4) | (HEX_DIGITS[bytes[digit] as number] as number);
  }
  return unit;
}

/** The UTF-8 of a string whose escapes have been checked. It lasts until the next call. */
export function unescapeBytes(bytes: Buffer, start: number, end: number): Uint8Array {
  const out = end - start <= scratch.length ? scratch : new Uint8Array(end - start);
  let length = 0;
  for (let at = start; at < end; ) {
    if (bytes[at] !== BACKSLASH) out[length++] = bytes[at++] as number;
    else {
      const point = pointOfEscape(bytes, at);
      if (point < 0) throw halfOfPair(bytes.toString('utf8', start, end));
      length = writeUtf8(out, length, point);
      at += escapeLength(bytes, at, point);
    }
  }
  return out.subarray(0, length);
}

/** The code point that the escape at this backslash stands for. Negative if there is none. */
export function pointOfEscape(bytes: Uint8Array, at: number): number {
  if (at + 1 >= bytes.length) return -1;
  return ESCAPED_BYTES[bytes[at + 1] as number] || codePointAt(bytes, at);
}

export function escapeLength(bytes: Uint8Array, at: number, point: number): number {
  if (bytes[at + 1] !== LETTER_U) return 2;
  return point > 0xffff ? 12 : 6;
}

/** Negative for a surrogate without its other half. */
function codePointAt(bytes: Uint8Array, at: number): number {
  const unit = codeUnitAt(bytes, at);
  if (unit < 0xd800 || unit > 0xdfff) return unit;
  const low = codeUnitAt(bytes, at + 6);
  const isPair = unit < 0xdc00 && low >= 0xdc00 && low <= 0xdfff;
  return isPair ? 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00) : -1;
}

/** Returns where the next character goes. */
export function writeUtf8(out: Uint8Array, at: number, point: number): number {
  if (point < 0x80) {
    out[at] = point;
    return at + 1;
  }
  const trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out[at] = (0xff80 >> trailing) | (point >> (6 * trailing));
  for (let index = 1; index <= trailing; index++) {
    out[at + index] = 0x80 | ((point >> (6 * (trailing - index))) & 0x3f);
  }
  return at + trailing + 1;
}

export function halfOfPair(text: string): ValueError {
  const remedy = 'Have its writer cut strings between characters.';
  return new ValueError(text, 'holds half of a surrogate pair, which UTF-8 cannot store', remedy);
}
