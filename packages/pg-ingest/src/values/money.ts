import { COMMA, DOT, MINUS, ZERO } from './ascii.ts';

const DOLLAR = 0x24;
const OPEN_PARENTHESIS = 0x28;
const MAX_BYTES = 64;
/** A double has room for this many bytes and for where the digits stand among them. */
const MAX_KEY_BYTES = 6;
const MAX_REMEMBERED = 1000;
const SYMBOL = String.raw`[A-Z]{0,2}\$|\p{Sc}`;
/** What may stand before and after the digits, with `n` in their place. */
const SHAPE = new RegExp(String.raw`^(?:[-+−(\s]|${SYMBOL})*n(?:[-)\s]|${SYMBOL})*$`, 'u');
const SYMBOLS = new RegExp(SYMBOL, 'gu');
/** With `n` for the digits. */
const SIGNS = new Map<string, Sign>([
  ['n', 'none'],
  ['+n', 'none'],
  ['-n', 'minus'],
  ['−n', 'minus'],
  ['(n)', 'parentheses'],
  ['n-', 'trailing minus'],
]);

export type Sign = 'none' | 'minus' | 'parentheses' | 'trailing minus';

/** What a ledger writes around the digits of a number. */
export interface Money {
  /** Empty if it has none. */
  readonly currency: string;
  readonly sign: Sign;
}

/** The amounts of a column have few shapes, so each is taken apart once. Null if it is no money. */
const knownShapes = new Map<number, Money | null>();

/**
 * Takes apart `$5`, `-£5`, `5 €`, `(5)` and `5-`, and tells where the digits and separators are.
 * Whether those are a number is not checked.
 */
export function splitMoney(bytes: Uint8Array, start: number, end: number) {
  if (end - start > MAX_BYTES || !mayBeMoney(bytes, start, end)) return undefined;
  let from = start;
  let to = end;
  while (from < to && isNoDigit(bytes[from] as number)) from++;
  while (from < to && isNoDigit(bytes[to - 1] as number)) to--;
  if (from === to) return undefined;
  if (from > start && (bytes[from - 1] === DOT || bytes[from - 1] === COMMA)) from--;
  const key = keyOfShape(bytes, start, from, to, end);
  let money = knownShapes.get(key);
  if (money === undefined) {
    money = parseShape(
      Buffer.from(bytes.subarray(start, from)),
      Buffer.from(bytes.subarray(to, end)),
    );
    if (knownShapes.size === MAX_REMEMBERED) knownShapes.clear();
    if (key >= 0) knownShapes.set(key, money);
  }
  return money ? { money, start: from, end: to } : undefined;
}

function isNoDigit(byte: number): boolean {
  return byte < ZERO || byte > ZERO + 9;
}

/** The bytes around the digits as one number, or -1 if they are too many. */
function keyOfShape(bytes: Uint8Array, start: number, from: number, to: number, end: number) {
  if (from - start + end - to > MAX_KEY_BYTES) return -1;
  let key = 1;
  for (let at = start; at < from; at++) key = key * 256 + (bytes[at] as number);
  for (let at = to; at < end; at++) key = key * 256 + (bytes[at] as number);
  return key * 8 + (from - start);
}

function parseShape(before: Buffer, after: Buffer): Money | null {
  const shape = `${before}n${after}`;
  if (!SHAPE.test(shape)) return null;
  const [currency = '', second] = shape.match(SYMBOLS) ?? [];
  const sign = SIGNS.get(shape.replace(currency, '').replace(/\s/g, ''));
  if (second !== undefined || sign === undefined) return null;
  return currency === '' && (sign === 'none' || sign === 'minus') ? null : { currency, sign };
}

/** Rules out most text and dates without making a string. */
function mayBeMoney(bytes: Uint8Array, start: number, end: number): boolean {
  if (bytes[start] === OPEN_PARENTHESIS || bytes[end - 1] === MINUS) return true;
  for (let at = start; at < end; at++) {
    if (bytes[at] === DOLLAR || (bytes[at] as number) > 0x7f) return true;
  }
  return false;
}
