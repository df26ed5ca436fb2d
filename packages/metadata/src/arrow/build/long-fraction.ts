import { POWERS_OF_TEN } from './digits.ts';

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
/** 10^22 is the largest power of ten that a double holds exactly. */
const MAX_DECIMALS = 22;
/** Below this, the digits added up as a double are off by far less than 2^31. */
const MAX_DIGITS_VALUE = 1e18;
/** 2^27 + 1, which splits a double into two halves whose products are exact. */
const SPLITTER = 134_217_729;
/** Far more than the relative error of the correction below. */
const MARGIN = 1e-9;

/**
 * The double nearest to a fraction such as `0.8181624521967024`, as programs print their floats.
 * NaN for any other form, and where only a full parse can tell. Making a string for `Number`
 * would take a quarter of the time of reading usual JSON.
 */
export function readLongFraction(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let rounded = 0;
  let low = 0;
  let point = end;
  for (let at = first; at < end; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit >>> 0 <= 9) {
      rounded = rounded * 10 + digit;
      low = (Math.imul(low, 10) + digit) | 0;
    } else if (digit === POINT - ZERO && point === end) point = at;
    else return Number.NaN;
  }
  const decimals = end - point - 1;
  if (decimals < 1 || decimals > MAX_DECIMALS || rounded >= MAX_DIGITS_VALUE) return Number.NaN;
  // The low 32 bits are exact, so they tell what the rounding has lost.
  const lost = (low - (rounded | 0)) | 0;
  const size = divide(rounded, lost, POWERS_OF_TEN[decimals] as number);
  return first > start ? -size : size;
}

/** `(large + small) / divisor`, rounded once. NaN if that is almost halfway between two doubles. */
function divide(large: number, small: number, divisor: number): number {
  const quotient = large / divisor;
  const remainder = large - quotient * divisor - errorOfProduct(quotient, divisor);
  const correction = (remainder + small) / divisor;
  const result = quotient + correction * (1 - MARGIN);
  return result === quotient + correction * (1 + MARGIN) ? result : Number.NaN;
}

/** What `a * b` loses by rounding, exactly. This is Dekker's product. */
function errorOfProduct(a: number, b: number): number {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

function highHalf(value: number): number {
  const scaled = value * SPLITTER;
  return scaled - (scaled - value);
}
