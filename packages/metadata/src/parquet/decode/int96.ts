import type { Data } from 'apache-arrow';
import { ValueError } from '../../arrow/values/value-error.ts';
import { viewOf } from '../../byte-view.ts';
import { type TimeUnit, UNIT_DIGITS } from '../../types/data-type.ts';
import { INT96_BYTES } from './part.ts';

const JULIAN_DAY_OF_1970 = 2_440_588;
const NANOS_PER_DAY = 86_400_000_000_000n;

/** Reads the timestamps of Spark, Hive and Impala: nanoseconds of the day, then the Julian day. */
export function int96Reader({ values }: Data, unit: TimeUnit): (row: number) => bigint {
  const view = viewOf(values);
  const nanosPerTick = 10n ** BigInt(9 - UNIT_DIGITS[unit]);
  return (row) => {
    const days = view.getInt32(row * INT96_BYTES + 8, true) - JULIAN_DAY_OF_1970;
    const nanos = BigInt(days) * NANOS_PER_DAY + view.getBigInt64(row * INT96_BYTES, true);
    const ticks = nanos / nanosPerTick;
    const wrapped = BigInt.asIntN(64, ticks);
    // Spark's own sum of microseconds wraps past the year 287,000, and wraps back when it reads.
    if (ticks * nanosPerTick === nanos && (wrapped === ticks || unit === 'us')) return wrapped;
    throw new ValueError(nanos, `nanoseconds, an INT96 timestamp, does not fit timestamp(${unit})`);
  };
}
