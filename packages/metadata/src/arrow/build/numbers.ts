import type { DataType, TypeOfKind } from '../../types/data-type.ts';
import { wordsOf, writeInt64 } from '../layout.ts';
import { toArrowType } from '../schema.ts';
import { parseScaled } from '../values/decimal.ts';
import { float16FromBits, float16ToBits, parseFloatText } from '../values/float.ts';
import { ValueError } from '../values/value-error.ts';
import { ColumnBuilder, grown } from './builder.ts';
import {
  long,
  POWERS_OF_TEN,
  SAFE_DIGITS,
  scanLongNumber,
  scanned,
  scanPlainNumber,
} from './digits.ts';
import { readLongFraction } from './long-fraction.ts';

const MAX_INTEGER_DIGITS = 20;
const BIG_POWERS_OF_TEN = Array.from(POWERS_OF_TEN, (_, power) => 10n ** BigInt(power));

/** The base of the types that store one number of up to 64 bits a row. */
export abstract class NumberBuilder<Type extends DataType> extends ColumnBuilder<Type> {
  #values: Float64Array | BigInt64Array;
  /** The halves of 64-bit integers, through which a number is stored without becoming a bigint. */
  #words: Int32Array | undefined;
  readonly #isInt64: boolean;

  constructor(type: Type) {
    super(type);
    this.#values = new (toArrowType(type).ArrayType)(0);
    this.#isInt64 = this.#values.constructor.name.startsWith('Big');
  }

  /** A 64-bit integer column takes only safe integers here. */
  protected store(value: number): void {
    const row = this.rows.next();
    if (this.#words) writeInt64(this.#words, row * 2, value);
    else (this.#values as Float64Array)[row] = value;
  }

  /** An integer from a double near it, which may be off by thousands, and its low bits. */
  protected storeRounded(rounded: number, low: number): void {
    const row = this.rows.next();
    if (this.#words) {
      this.#words[row * 2] = low;
      this.#words[row * 2 + 1] = Math.round((rounded - (low >>> 0)) / 2 ** 32);
    } else (this.#values as Float64Array)[row] = low;
  }

  protected storeBigint(value: bigint): void {
    const row = this.rows.next();
    this.#values[row] = this.#isInt64 ? value : Number(value);
  }

  protected resize(capacity: number): void {
    this.#values = grown(this.#values, capacity);
    if (this.#isInt64) this.#words = wordsOf(this.#values);
  }

  protected buffers() {
    return { values: this.#values.subarray(0, this.length) };
  }
}

/** Whether it is above zero and written without a fraction, as a long id is. */
function isLongInteger(bytes: Uint8Array, start: number, end: number): boolean {
  return scanLongNumber(bytes, start, end) && long.decimals === 0 && long.rounded > 0;
}

export class IntegerBuilder extends NumberBuilder<TypeOfKind<'int'>> {
  readonly #least = this.type.signed ? -(2n ** BigInt(this.type.bits - 1)) : 0n;
  readonly #most = this.#least + 2n ** BigInt(this.type.bits) - 1n;
  readonly #leastNumber = Math.max(Number(this.#least), Number.MIN_SAFE_INTEGER);
  readonly #mostNumber = Math.min(Number(this.#most), Number.MAX_SAFE_INTEGER);

  append(value: unknown): void {
    if (typeof value === 'number') this.#appendNumber(value);
    else if (typeof value === 'bigint') this.#appendBigint(value);
    else this.appendNullOrRefuse(value, 'a number or a bigint');
  }

  override appendText(text: string): void {
    this.#appendBigint(parseScaled(text, MAX_INTEGER_DIGITS, 0, this.typeName));
  }

  override appendUtf8(bytes: Uint8Array, start: number, end: number): void {
    if (end - start <= SAFE_DIGITS + 1 && scanPlainNumber(bytes, start, end)) {
      const { digits, decimals } = scanned;
      this.#appendNumber(decimals === 0 ? digits : digits / (POWERS_OF_TEN[decimals] as number));
    } else if (this.type.bits === 64 && isLongInteger(bytes, start, end)) {
      this.storeRounded(long.rounded, ((long.rounded | 0) + long.lost) | 0);
    } else super.appendUtf8(bytes, start, end);
  }

  #appendNumber(value: number): void {
    if (!Number.isInteger(value)) {
      throw new ValueError(value, `is not a whole number, for ${this.typeName}`);
    }
    if (value >= this.#leastNumber && value <= this.#mostNumber) this.store(value);
    else if (value < this.#least || value > this.#most) throw this.outOfRange(value);
    else throw new ValueError(value, 'is past 2^53 and may have lost digits', 'Pass a bigint.');
  }

  #appendBigint(value: bigint): void {
    if (value < this.#least || value > this.#most) throw this.outOfRange(value);
    this.storeBigint(value);
  }
}

/** NaN for a number that needs a full parse. */
function readFloat(bytes: Uint8Array, start: number, end: number): number {
  if (end - start > SAFE_DIGITS + 1) return readLongFraction(bytes, start, end);
  if (!scanPlainNumber(bytes, start, end)) return Number.NaN;
  // Both operands are exact, so the one division rounds as a full parse would.
  return scanned.digits / (POWERS_OF_TEN[scanned.decimals] as number);
}

/** A fraction is rounded to the nearest float, as the type asks. A whole number must fit exactly. */
export class FloatBuilder extends NumberBuilder<TypeOfKind<'float'>> {
  readonly #isDouble = this.type.bits === 64;

  append(value: unknown): void {
    if (typeof value === 'number') this.#appendNumber(value);
    else if (typeof value === 'bigint') this.#appendBigint(value);
    else this.appendNullOrRefuse(value, 'a number');
  }

  override appendText(text: string): void {
    this.#appendNumber(parseFloatText(text, this.typeName));
  }

  override appendUtf8(bytes: Uint8Array, start: number, end: number): void {
    const value = readFloat(bytes, start, end);
    if (Number.isNaN(value)) super.appendUtf8(bytes, start, end);
    else this.#appendNumber(value);
  }

  #appendNumber(value: number): void {
    this.store(this.#isDouble ? value : this.#narrow(value));
  }

  #appendBigint(value: bigint): void {
    const number = Number(value);
    if (!Number.isFinite(number) || BigInt(number) !== value) throw this.#inexact(value);
    this.#appendNumber(number);
  }

  #narrow(value: number): number {
    const stored = this.type.bits === 32 ? Math.fround(value) : float16ToBits(value);
    const rounded = this.type.bits === 32 ? stored : float16FromBits(stored);
    if (rounded === value || Number.isNaN(value)) return stored;
    if (rounded === 0 || !Number.isFinite(rounded)) throw this.outOfRange(value);
    if (Number.isSafeInteger(value)) throw this.#inexact(value);
    return stored;
  }

  #inexact(value: unknown): ValueError {
    return new ValueError(value, `has more digits than ${this.typeName} holds`);
  }
}

export class DecimalBuilder extends ColumnBuilder<TypeOfKind<'decimal'>> {
  #halves = new BigInt64Array(0);
  #words: Int32Array = new Int32Array(0);

  /** A number counts as its shortest text: 19.99 fits a scale of 2, and 0.1 + 0.2 does not. */
  append(value: unknown): void {
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'bigint') {
      this.appendNullOrRefuse(value, 'the text of a number');
      return;
    }
    this.appendAsBytes(String(value));
  }

  override appendText(text: string): void {
    this.#storeBigint(parseScaled(text, this.type.precision, this.type.scale, this.typeName));
  }

  override appendUtf8(bytes: Uint8Array, start: number, end: number): void {
    const isStored =
      end - start > SAFE_DIGITS + 1
        ? scanLongNumber(bytes, start, end) &&
          this.#storeScaled(long.rounded, long.lost, long.decimals)
        : scanPlainNumber(bytes, start, end) &&
          this.#storeScaled(scanned.digits, 0, scanned.decimals);
    if (!isStored) super.appendUtf8(bytes, start, end);
  }

  /** Stores `(digits + lost) / 10^decimals`, or returns false if that may not fit. */
  #storeScaled(digits: number, lost: number, decimals: number): boolean {
    const zeros = this.type.scale - decimals;
    if (zeros < 0) return false;
    const limit = POWERS_OF_TEN[this.type.precision - zeros] as number;
    if (!(Math.abs(digits + lost) < limit)) return false;
    const unscaled = digits * (POWERS_OF_TEN[zeros] as number);
    if (lost === 0 && Number.isSafeInteger(unscaled)) this.#store(unscaled);
    else this.#storeBigint((BigInt(digits) + BigInt(lost)) * (BIG_POWERS_OF_TEN[zeros] as bigint));
    return true;
  }

  #storeBigint(unscaled: bigint): void {
    const at = this.rows.next() * 2;
    this.#halves[at] = unscaled;
    this.#halves[at + 1] = unscaled >> 64n;
  }

  #store(unscaled: number): void {
    const at = this.rows.next() * 4;
    writeInt64(this.#words, at, unscaled);
    writeInt64(this.#words, at + 2, unscaled < 0 ? -1 : 0);
  }

  protected resize(capacity: number): void {
    this.#halves = grown(this.#halves, capacity * 2);
    this.#words = wordsOf(this.#halves);
  }

  protected buffers() {
    return { values: new Uint32Array(this.#halves.buffer, 0, this.length * 4) };
  }
}
