import { long, POWERS_OF_TEN, scanLongNumber } from './digits.ts';

/** 10^22 is the largest power of ten that a double holds exactly. */
const MAX_DECIMALS = 22;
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
  const isFraction = scanLongNumber(bytes, start, end) && long.decimals > 0;
  if (!isFraction || long.decimals > MAX_DECIMALS) return Number.NaN;
  return divide(long.rounded, long.lost, POWERS_OF_TEN[long.decimals] as number);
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
