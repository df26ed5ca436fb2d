/** A `Date` that keeps the digits below the millisecond. Only values that have some come as one. */
export class PreciseDate extends Date {
  /** The nanoseconds past `getTime()`: 0 to 999,999. */
  readonly extraNanos: number;

  constructor(epochMillis: number, extraNanos = 0) {
    super(epochMillis);
    this.extraNanos = extraNanos;
  }

  /** Nanoseconds since 1970-01-01T00:00:00Z. */
  get epochNanos(): bigint {
    return BigInt(this.getTime()) * 1_000_000n + BigInt(this.extraNanos);
  }

  override toISOString(): string {
    const digits = String(this.extraNanos)
      .padStart(6, '0')
      .replace(/(000)+$/, '');
    return `${super.toISOString().slice(0, -1)}${digits}Z`;
  }
}

export function extraNanosOf(date: Date): number {
  return (date as Partial<PreciseDate>).extraNanos ?? 0;
}
