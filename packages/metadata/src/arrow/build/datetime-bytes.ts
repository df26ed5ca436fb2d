import { daysFromCivil, SECONDS_PER_DAY, secondOfDay } from '../values/calendar.ts';
import { POWERS_OF_TEN } from './digits.ts';

const SPACE = 0x20;
const PLUS = 0x2b;
const DASH = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const T = 0x54;
const Z = 0x5a;
const DAY_LENGTH = '2024-01-31'.length;
const CLOCK_LENGTH = '09:30:00'.length;
const OFFSET_LENGTH = '+01:00'.length;
const SHORT_OFFSET_LENGTH = '+01'.length;
/** Too large for any part of a date or time. Unlike NaN, it keeps the arithmetic in integers. */
const NO_PAIR = 10_000;

/** What the last scan read. It is reused, to avoid an allocation. */
export const dateTime = { seconds: 0.5, nanos: 0, hasOffset: false, offset: 0 };

/**
 * Reads `2024-01-31` or `2024-01-31T09:30:00.250`, which may end in `Z`, `+01` or `+01:00`. The
 * offset, in seconds east, is taken off. Returns false for any other form.
 */
export function scanDateTime(bytes: Uint8Array, start: number, end: number): boolean {
  const dayEnd = start + DAY_LENGTH;
  if (end < dayEnd) return false;
  const last = end === dayEnd ? end : end - offsetLength(bytes, end);
  if (end === dayEnd) {
    dateTime.seconds = 0;
    dateTime.nanos = 0;
  } else {
    const isSetOff = bytes[dayEnd] === T || bytes[dayEnd] === SPACE;
    if (!isSetOff || !scanPlainTime(bytes, dayEnd + 1, last)) return false;
  }
  const offset = end - last > 1 ? scanOffset(bytes, last, end) : 0;
  dateTime.seconds += scanDays(bytes, start) * SECONDS_PER_DAY - offset;
  dateTime.hasOffset = last < end;
  dateTime.offset = offset | 0;
  return !Number.isNaN(dateTime.seconds);
}

/** Reads `09:30:00` or `09:30:00.250`. */
export function scanPlainTime(bytes: Uint8Array, start: number, end: number): boolean {
  const clockEnd = start + CLOCK_LENGTH;
  if (end < clockEnd) return false;
  const nanos = end > clockEnd ? scanNanos(bytes, clockEnd, end) : 0;
  dateTime.seconds = scanClock(bytes, start);
  dateTime.nanos = nanos | 0;
  return !Number.isNaN(dateTime.seconds + nanos);
}

function offsetLength(bytes: Uint8Array, end: number): number {
  if (bytes[end - 1] === Z) return 1;
  if (isSign(bytes[end - OFFSET_LENGTH])) return OFFSET_LENGTH;
  return isSign(bytes[end - SHORT_OFFSET_LENGTH]) ? SHORT_OFFSET_LENGTH : 0;
}

function isSign(byte: number | undefined): boolean {
  return byte === PLUS || byte === DASH;
}

// Each of these gives NaN for bytes of another form.

function scanDays(bytes: Uint8Array, at: number): number {
  if (bytes[at + 4] !== DASH || bytes[at + 7] !== DASH) return Number.NaN;
  const year = pairAt(bytes, at) * 100 + pairAt(bytes, at + 2);
  if (year >= NO_PAIR) return Number.NaN;
  return daysFromCivil(year, pairAt(bytes, at + 5), pairAt(bytes, at + 8));
}

function scanClock(bytes: Uint8Array, at: number): number {
  if (bytes[at + 2] !== COLON || bytes[at + 5] !== COLON) return Number.NaN;
  return secondOfDay(pairAt(bytes, at), pairAt(bytes, at + 3), pairAt(bytes, at + 6));
}

function scanOffset(bytes: Uint8Array, at: number, end: number): number {
  const hasMinutes = end - at === OFFSET_LENGTH;
  if (hasMinutes && bytes[at + 3] !== COLON) return Number.NaN;
  const minutes = hasMinutes ? pairAt(bytes, at + 4) : 0;
  const seconds = secondOfDay(pairAt(bytes, at + 1), minutes, 0);
  return bytes[at] === DASH ? 0 - seconds : seconds;
}

function scanNanos(bytes: Uint8Array, at: number, end: number): number {
  const count = end - at - 1;
  if (bytes[at] !== POINT || count < 1 || count > 9) return Number.NaN;
  let fraction = 0;
  for (let place = at + 1; place < end; place++) {
    const digit = (bytes[place] as number) - ZERO;
    if (digit >>> 0 > 9) return Number.NaN;
    fraction = fraction * 10 + digit;
  }
  return fraction * (POWERS_OF_TEN[9 - count] as number);
}

/** The number that two digits spell, or `NO_PAIR`. */
function pairAt(bytes: Uint8Array, at: number): number {
  const tens = (bytes[at] as number) - ZERO;
  const ones = (bytes[at + 1] as number) - ZERO;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? NO_PAIR : tens * 10 + ones;
}
