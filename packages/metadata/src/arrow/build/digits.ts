const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
/** Every integer of this many digits is exact in a double. */
export const SAFE_DIGITS = 15;

export const POWERS_OF_TEN = Float64Array.from({ length: 39 }, (_, power) => Number(`1e${power}`));

/** What `scanPlainNumber` read: the number is `digits / 10^decimals`. It is reused. */
export const scanned = { digits: 0.5, decimals: 0 };

/** Reads `-123.45` of up to 15 digits into `scanned`. Returns false for any other form. */
export function scanPlainNumber(bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let digits = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit === POINT - ZERO && point < 0) point = at;
    else return false;
  }
  const count = point < 0 ? end - first : end - first - 1;
  scanned.digits = first > start ? -digits : digits;
  scanned.decimals = point < 0 ? 0 : end - point - 1;
  return count > 0 && count <= SAFE_DIGITS;
}

/** So far below 2^63 that rounding cannot hide a number that is out of range. */
export const PLAIN_INT64 = 9e18;

/**
 * What `scanLongNumber` read. Its digits, with the sign and without the point, are exactly
 * `rounded + lost`, as a double cannot hold them all. It is reused.
 */
export const long = { rounded: 0.5, lost: 0, decimals: 0 };

/** Reads `-123.45` with digits past 2^53. False for any other form, and near 2^63. */
export function scanLongNumber(bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let rounded = 0;
  let low = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit >= 0 && digit <= 9) {
      rounded = rounded * 10 + digit;
      low = (Math.imul(low, 10) + digit) | 0;
    } else if (digit === POINT - ZERO && point < 0) point = at;
    else return false;
  }
  // The low 32 bits are exact, and the rounding loses far less than they hold.
  const lost = (low - (rounded | 0)) | 0;
  long.rounded = first > start ? -rounded : rounded;
  long.lost = first > start ? 0 - lost : lost;
  long.decimals = point < 0 ? 0 : end - point - 1;
  return rounded > 0 && rounded < PLAIN_INT64;
}
