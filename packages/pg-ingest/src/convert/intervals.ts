import type { OfKind } from './value-type.ts';

/** PostgreSQL keeps an interval as these three, and turns none of them into a coarser one. */
interface Span {
  months: number;
  days: number;
  seconds: number;
}

type Unit = readonly [spelling: RegExp, part: keyof Span, size: number];

const UNITS: readonly Unit[] = [
  [/^(?:us|micros)/, 'seconds', 1e-6],
  [/^(?:ms|millis)/, 'seconds', 1e-3],
  [/^s/, 'seconds', 1],
  [/^(?:m$|min)/, 'seconds', 60],
  [/^h/, 'seconds', 3600],
  [/^dec/, 'months', 120],
  [/^d/, 'days', 1],
  [/^w/, 'days', 7],
  [/^mon/, 'months', 1],
  [/^y/, 'months', 12],
  [/^c/, 'months', 1200],
  [/^mil/, 'months', 12_000],
];

/** For the last field of a type such as `interval day to hour`, the steps in which it keeps each. */
const STEPS: Readonly<Record<string, Span>> = {
  year: { months: 12, days: Infinity, seconds: Infinity },
  month: { months: 1, days: Infinity, seconds: Infinity },
  day: { months: 1, days: 1, seconds: Infinity },
  hour: { months: 1, days: 1, seconds: 3600 },
  minute: { months: 1, days: 1, seconds: 60 },
};

/** Whether the type would round the interval or cut fields from it. Its syntax is not judged. */
export function isIntervalAltered(
  text: string,
  { lastField, digits }: OfKind<'interval'>,
): boolean {
  const span = measure(spellOut(text.trim().toLowerCase()), lastField);
  const steps = STEPS[lastField] ?? { months: 1, days: 1, seconds: 10 ** -digits };
  return (['months', 'days', 'seconds'] as const).some(
    (part) => !isMultiple(span[part], steps[part]),
  );
}

/** Rewrites ISO 8601, `1-6` and `3 04:05:06` as amounts with units. */
function spellOut(text: string): string {
  const [, date, time = ''] = /^p([^t]*)(?:t(.*))?$/.exec(text) ?? [];
  if (date !== undefined) {
    const days = date.replaceAll('m', 'mon').replace(/^(\d{4})-?(\d\d)-?(\d\d)$/, '$1y$2mon$3d');
    return spellOut(`${days} ${time.replace(/^(\d\d)(\d\d)(\d\d(?:\.\d+)?)$/, '$1:$2:$3')}`);
  }
  return text
    .replace(/(?<![\d.])(\d+) +(?=[+-]?\d+:)/, '$1d ')
    .replace(/(?<![\d.])(-?)(\d+):(\d+\.\d*)/, (all, sign, first, second, at, whole) =>
      whole[at - 1] === ':' ? all : `${sign}${first}m ${sign}${second}s`,
    )
    .replace(/(?<![\d.])(-?)(\d+):(\d+)(?::([\d.]+))?/, '$1$2h $1$3m $1$4s')
    .replace(/(?<![\d.])(-?)(\d+)-(\d+)/, '$1$2y $1$3mon');
}

/** A number with no unit counts in the type's last field. */
function measure(text: string, lastField: string): Span {
  const span = { months: 0, days: 0, seconds: 0 };
  for (const [, amount, unit] of text.matchAll(/(-?(?:\d+\.?\d*|\.\d+)) *([a-z]*)/g)) {
    const name = unit && unit !== 'ago' ? unit : lastField;
    const [, part, size] = UNITS.find(([spelling]) => spelling.test(name)) ?? [];
    if (part && size) add(span, part, Number(amount) * size, size);
  }
  return span;
}

/** A fraction of a month becomes days, and one of a day seconds. One of a year is rounded. */
function add(span: Span, part: keyof Span, amount: number, size: number): void {
  const isCarried = part === 'days' || (part === 'months' && size === 1);
  const whole = isCarried && !isMultiple(amount, 1) ? Math.trunc(amount) : amount;
  span[part] += whole;
  if (whole === amount) return;
  if (part === 'months') add(span, 'days', (amount - whole) * 30, 1);
  else span.seconds += (amount - whole) * 86_400;
}

/** As far as a double can tell. */
function isMultiple(amount: number, step: number): boolean {
  const nearest = step === Infinity ? 0 : Math.round(amount / step) * step;
  return Math.abs(amount - nearest) <= Math.max(Math.abs(amount) * 1e-15, 1e-10);
}
