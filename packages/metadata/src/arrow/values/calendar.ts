export const SECONDS_PER_DAY = 86_400;
export const MILLIS_PER_DAY = 86_400_000;

// The proleptic Gregorian calendar repeats every 400 years. Counted from March, the leap day is
// the last of its year. See https://howardhinnant.github.io/date_algorithms.html for the proof.
const DAYS_PER_ERA = 146_097;
const DAYS_TO_1970 = 719_468;

/** Days since 1970-01-01, or NaN if there is no such day. `month` counts from 1. */
export function daysFromCivil(year: number, month: number, day: number): number {
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month))) return NaN;
  const marchYear = month <= 2 ? year - 1 : year;
  const era = Math.floor(marchYear / 400);
  const dayOfYear = daysBeforeMonth((month + 9) % 12) + day - 1;
  return era * DAYS_PER_ERA + daysBeforeYear(marchYear - era * 400) + dayOfYear - DAYS_TO_1970;
}

/** NaN if there is no such time. */
export function secondOfDay(hour: number, minute: number, second: number): number {
  return hour < 24 && minute < 60 && second < 60 ? hour * 3600 + minute * 60 + second : Number.NaN;
}

export function civilFromDays(days: number): { year: number; month: number; day: number } {
  const era = Math.floor((days + DAYS_TO_1970) / DAYS_PER_ERA);
  const dayOfEra = days + DAYS_TO_1970 - era * DAYS_PER_ERA;
  const leapDays = ((dayOfEra / 1460) | 0) - ((dayOfEra / 36_524) | 0) + ((dayOfEra / 146_096) | 0);
  const yearOfEra = ((dayOfEra - leapDays) / 365) | 0;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const marchMonth = ((5 * dayOfYear + 2) / 153) | 0;
  const month = ((marchMonth + 2) % 12) + 1;
  const year = era * 400 + yearOfEra + (month <= 2 ? 1 : 0);
  return { year, month, day: dayOfYear - daysBeforeMonth(marchMonth) + 1 };
}

function daysBeforeYear(yearOfEra: number): number {
  return yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0);
}

function daysBeforeMonth(marchMonth: number): number {
  return ((153 * marchMonth + 2) / 5) | 0;
}

function daysInMonth(year: number, month: number): number {
  if (month !== 2) return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}
