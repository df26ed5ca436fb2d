import { APOSTROPHE, COMMA, DOT, MINUS, PLUS, SPACE, ZERO } from './ascii.ts';
import { type Money, splitMoney } from './money.ts';

export type DecimalMark = '.' | ',';

const LETTER_E = 0x65;
const MAX_EXPONENT_DIGITS = 3;
const TYPOGRAPHIC_MINUS = Buffer.from('\u2212');
/** No-break space, narrow no-break space, thin space and the Swiss apostrophe. */
const WIDE_SEPARATORS = ['\u00a0', '\u202f', '\u2009', '\u2019'].map((text) => Buffer.from(text));

/** What the last successful `scanNumber` saw. One shared object, as there are millions of calls. */
export const number = {
  isNegative: false,
  hasPlus: false,
  /** Digits before the mark and after it, as written. */
  whole: 0,
  scale: 0,
  /** `007`, which as a number would lose its zeros. */
  hasLeadingZero: false,
  hasExponent: false,
  exponent: 0,
  /** It has a dot or a comma, so that the other decimal mark would read it otherwise or not. */
  dependsOnMark: false,
  /** PostgreSQL reads it as it stands. */
  isPlain: true,
  /** Only if it has a currency symbol or a ledger's sign. */
  money: undefined as Money | undefined,
  /** Where its digits start and end, without the sign and the exponent. */
  start: 0,
  end: 0,
};

export function isDigit(byte: number | undefined): boolean {
  return ((byte as number) - ZERO) >>> 0 < 10;
}

export function skipDigits(bytes: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && isDigit(bytes[at])) at++;
  return at;
}

/** Reads `-1,234.5e3`, `($5.00)` and the like. `mark` is the byte of the decimal mark. */
export function scanNumber(bytes: Uint8Array, start: number, end: number, mark: number): boolean {
  number.money = undefined;
  if (scanBareNumber(bytes, start, end, mark)) return true;
  const split = splitMoney(bytes, start, end);
  if (!split || !scanBareNumber(bytes, split.start, split.end, mark)) return false;
  if (number.hasExponent) return false;
  number.money = split.money;
  number.isNegative = split.money.sign !== 'none';
  number.isPlain = false;
  return true;
}

/** The nearest double, or NaN if the text is no number. */
export function approximateNumber(text: string, mark: DecimalMark): number {
  if (mark === '.' ? /^-?\d+(?:\.\d+)?$/.test(text) : /^-?\d+$/.test(text)) return Number(text);
  const bytes = Buffer.from(text.trim());
  if (!scanNumber(bytes, 0, bytes.length, mark.charCodeAt(0))) return Number.NaN;
  const digits = bytes.toString('latin1', number.start, number.end).replace(/\D/g, '');
  return Number(`${number.isNegative ? '-' : ''}${digits}e${number.exponent - number.scale}`);
}

function scanBareNumber(bytes: Uint8Array, start: number, end: number, mark: number): boolean {
  number.isPlain = true;
  number.dependsOnMark = false;
  const first = scanSign(bytes, start);
  let at = skipDigits(bytes, first, end);
  number.start = first;
  number.whole = at - first;
  number.hasLeadingZero = number.whole > 1 && bytes[first] === ZERO;
  number.scale = 0;
  if (at < end && bytes[at] !== mark) at = scanGroups(bytes, at, end, mark);
  if (at < end && bytes[at] === mark) {
    const fraction = at + 1;
    at = skipDigits(bytes, fraction, end);
    number.scale = at - fraction;
    number.dependsOnMark = true;
    if (mark !== DOT) number.isPlain = false;
    if (number.scale === 0) return false;
  }
  number.end = at;
  number.hasExponent = at < end;
  number.exponent = 0;
  return number.whole + number.scale > 0 && (at === end || scanExponent(bytes, at, end));
}

function scanSign(bytes: Uint8Array, at: number): number {
  const byte = bytes[at];
  number.isNegative = byte === MINUS;
  number.hasPlus = byte === PLUS;
  if (isDigit(byte)) return at;
  if (byte === MINUS || byte === PLUS) return at + 1;
  if (!startsWith(bytes, at, TYPOGRAPHIC_MINUS)) return at;
  number.isNegative = true;
  number.isPlain = false;
  return at + TYPOGRAPHIC_MINUS.length;
}

/** Groups of three digits, all behind the same separator. */
function scanGroups(bytes: Uint8Array, from: number, end: number, mark: number): number {
  if (number.whole === 0 || number.whole > 3 || bytes[number.start] === ZERO) return from;
  let at = from;
  while (at < end && bytes[at] === bytes[from]) {
    const group = at + separatorLength(bytes, at, mark);
    if (group === at || skipDigits(bytes, group, end) !== group + 3) break;
    number.whole += 3;
    number.isPlain = false;
    number.dependsOnMark = bytes[at] === DOT || bytes[at] === COMMA;
    at = group + 3;
  }
  return at;
}

function separatorLength(bytes: Uint8Array, at: number, mark: number): number {
  const byte = bytes[at] as number;
  if (byte === SPACE || byte === APOSTROPHE || byte === (mark === DOT ? COMMA : DOT)) return 1;
  if (byte < 0x80) return 0;
  return WIDE_SEPARATORS.find((separator) => startsWith(bytes, at, separator))?.length ?? 0;
}

function scanExponent(bytes: Uint8Array, at: number, end: number): boolean {
  if (((bytes[at] as number) | 0x20) !== LETTER_E) return false;
  const sign = bytes[at + 1];
  const first = sign === MINUS || sign === PLUS ? at + 2 : at + 1;
  const isValid = first < end && end - first <= MAX_EXPONENT_DIGITS;
  if (!isValid || skipDigits(bytes, first, end) !== end) return false;
  number.exponent = (sign === MINUS ? -1 : 1) * digitsValue(bytes, first, end);
  return true;
}

export function digitsValue(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + (bytes[at] as number) - ZERO;
  return value;
}

function startsWith(bytes: Uint8Array, at: number, prefix: Uint8Array): boolean {
  for (let index = 0; index < prefix.length; index++) {
    if (bytes[at + index] !== prefix[index]) return false;
  }
  return true;
}

/** The scale of the number just scanned, without zeros at its end. */
export function significantScale(bytes: Uint8Array): number {
  let zeros = 0;
  while (zeros < number.scale && bytes[number.end - zeros - 1] === ZERO) zeros++;
  return number.scale - zeros;
}
