import { daysFromCivil, SECONDS_PER_DAY, secondOfDay } from '../values/calendar.ts';
import { POWERS_OF_TEN } from './digits.ts';

const SPACE = 0x20;
const DASH = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const T = 0x54;
const Z = 0x5a;
const DAY_LENGTH = '2024-01-31'.length;
const CLOCK_END = '2024-01-31T09:30:00'.length;

/** What `scanPlainMoment` read. Shared, to spare the heap. */
export const moment = { seconds: 0.5, nanos: 0, isUtc: false };

/** Reads `2024-01-31` or `2024-01-31T09:30:00.250Z`. False for all else, which needs its text. */
export function scanPlainMoment(bytes: Uint8Array, start: number, end: number): boolean {
  const days = end - start < DAY_LENGTH ? Number.NaN : scanDays(bytes, start);
  const hasClock = end - start > DAY_LENGTH;
  moment.isUtc = hasClock && bytes[end - 1] === Z;
  const last = moment.isUtc ? end - 1 : end;
  if (hasClock && last - start < CLOCK_END) return false;
  moment.seconds = days * SECONDS_PER_DAY + (hasClock ? scanClock(bytes, start + DAY_LENGTH) : 0);
  const nanos = last - start > CLOCK_END ? scanNanos(bytes, start + CLOCK_END, last) : 0;
  moment.nanos = nanos | 0;
  return !Number.isNaN(moment.seconds + nanos);
}

// Each of these gives NaN for bytes of another form.

function scanDays(bytes: Uint8Array, at: number): number {
  if (bytes[at + 4] !== DASH || bytes[at + 7] !== DASH) return Number.NaN;
  return daysFromCivil(
    digitsAt(bytes, at, 4),
    digitsAt(bytes, at + 5, 2),
    digitsAt(bytes, at + 8, 2),
  );
}

function scanClock(bytes: Uint8Array, at: number): number {
  const isSetOff = bytes[at] === T || bytes[at] === SPACE;
  if (!isSetOff || bytes[at + 3] !== COLON || bytes[at + 6] !== COLON) return Number.NaN;
  return secondOfDay(
    digitsAt(bytes, at + 1, 2),
    digitsAt(bytes, at + 4, 2),
    digitsAt(bytes, at + 7, 2),
  );
}

function scanNanos(bytes: Uint8Array, at: number, end: number): number {
  const count = end - at - 1;
  if (bytes[at] !== POINT || count < 1 || count > 9) return Number.NaN;
  return digitsAt(bytes, at + 1, count) * (POWERS_OF_TEN[9 - count] as number);
}

function digitsAt(bytes: Uint8Array, start: number, count: number): number {
  let number = 0;
  for (let at = start; at < start + count; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    number = number * 10 + digit;
  }
  return number;
}
