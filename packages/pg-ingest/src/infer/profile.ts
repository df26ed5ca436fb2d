import { isBooleanWord } from '@lakekit/metadata/internal/runtime';
import { QUOTED } from '../read/records.ts';
import type { Rows } from '../read/rows.ts';
import { COMMA, DOT, MINUS, ZERO } from '../values/ascii.ts';
import { findNonDigit } from '../values/byte-scan.ts';
import { countCharacters, isMissingMarker } from '../values/cell-kinds.ts';
import {
  ANY_ORDER,
  DAY_OR_MONTH_FIRST,
  datetime,
  isSameDayIn,
  scanDatetime,
} from '../values/datetimes.ts';
import type { Money } from '../values/money.ts';
import { number, scanNumber, significantScale } from '../values/numbers.ts';

/** Decimal marks as bits, since a value may be valid with either. */
export const MARK_BITS = { '.': 1, ',': 2 } as const;
const ANY_MARK = 3;

/** A plus and this many digits make a phone number. */
const PHONE_DIGITS = 7;
/** PostgreSQL's numeric holds 16,383 digits after the point. Nothing real comes near. */
const MAX_DIGITS = 1000;
const NINE = 0x39;
const SAFE_DIGITS = 18;
const DOT_ONLY = MARK_BITS['.'];
const IP_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|$)){4}$/;

export interface Example {
  readonly file: string;
  readonly line: number;
  readonly value: string;
}

/** Where the value is that is being added. */
const place = { rows: undefined as Rows | undefined, record: 0, column: 0 };

/** The most digits that a column's numbers have, when they are read with one decimal mark. */
class Extent {
  whole = 0;
  scale = 0;
  /** `12.0` has a scale, but is a whole number. */
  hasFraction = false;
  /** A number with no decimals, such as `2,666` when the mark is a dot. */
  hasBare = false;

  add(bytes: Buffer): void {
    if (number.scale === 0) this.hasBare = true;
    if (!this.hasFraction) this.hasFraction = significantScale(bytes) > number.exponent;
    this.whole = Math.max(this.whole, number.whole + number.exponent);
    this.scale = Math.max(this.scale, number.scale - number.exponent);
  }
}

/** What all the values of one column have in common. */
export class Profile {
  /** In bytes, or in characters if those are counted. */
  longest = 0;
  words = 0;
  firstWord: Example | undefined;
  /** How many values are words for null, such as `NA`. */
  nullWords = 0;
  booleans = 0;
  /** Whether PostgreSQL would read every value as it stands, given that the mark is a dot. */
  isPlain = true;

  numbers = 0;
  /** Those among the numbers that are rather codes: `007`, `+31201234567`. */
  codes = 0;
  /** Those that are codes if no other number is like them: `12e3`, `192.168.100.200`. */
  bareExponents = 0;
  addresses = 0;
  hasExponent = false;
  exceedsBigint = false;
  readonly currencies = new Set<string>();
  /** Negative numbers as ledgers write them: how many are `(5)`, and whether any is `5-`. */
  parenthesized = 0;
  hasTrailingMinus = false;
  /** The marks with which every number is valid. */
  marks = ANY_MARK;
  /** Whether a workbook stores some of them as numbers, so that their mark is certain. */
  isMarkStated = false;
  /** The first number that depends on the mark. */
  markExample: Example | undefined;
  readonly unmarked = new Extent();
  readonly withDot = new Extent();
  readonly withComma = new Extent();

  dates = 0;
  timestamps = 0;
  times = 0;
  withOffset = 0;
  /** Whether a time has an offset other than zero. */
  hasLocalTime = false;
  fractionDigits = 0;
  hasShortTime = false;
  shortYearExample: Example | undefined;
  /** The orders in which every date is a real day. */
  orders = ANY_ORDER;
  /** The first date that depends on the order. */
  orderExample: Example | undefined;

  #isText = false;
  #hasEmptyText = false;
  readonly #maxWords: number;
  readonly #countsCharacters: boolean;

  /** A column with over `maxWords` words, and more words than other values, is text for certain. */
  constructor(maxWords: number, countsCharacters = false) {
    this.#countsCharacters = countsCharacters;
    this.#maxWords = maxWords;
  }

  /** Whether it has had only nulls. */
  get isEmpty(): boolean {
    return this.longest === 0 && !this.#hasEmptyText;
  }

  get datetimes(): number {
    return this.dates + this.timestamps + this.times;
  }

  get typedValues(): number {
    return this.numbers + this.datetimes + this.booleans;
  }

  /** @param profiles By position. */
  static addRows(rows: Rows, profiles: readonly (Profile | undefined)[]): void {
    const { bytes, view, firstFields, widths, fieldStarts, fieldEnds, fieldKinds } = rows.records;
    const { data, count } = rows;
    for (let row = 0; row < count; row++) {
      const record = data[row] as number;
      const first = firstFields[record] as number;
      const width = Math.min(widths[record] as number, profiles.length);
      for (let column = 0; column < width; column++) {
        const start = fieldStarts[first + column] as number;
        const end = fieldEnds[first + column] as number;
        const profile = profiles[column];
        if (!profile) continue;
        if (start === end) profile.#hasEmptyText ||= fieldKinds[first + column] === QUOTED;
        if (start === end || profile.#addUsual(bytes, view, start, end)) continue;
        place.rows = rows;
        place.record = record;
        place.column = column;
        if (!profile.#addTyped(bytes, start, end))
          profile.#addOther(bytes.toString('utf8', start, end));
      }
    }
    place.rows = undefined;
  }

  /** False for a value that may tell something new. */
  #addUsual(bytes: Buffer, view: DataView, start: number, end: number): boolean {
    if (end - start > this.longest) this.#addLength(bytes, start, end);
    if (this.#isText) return true;
    if (!this.#isLikeEarlierNumbers(bytes, view, start, end)) return false;
    this.numbers++;
    return true;
  }

  /** Whether it is a plain number that tells nothing new, as all but a few in a long column are. */
  #isLikeEarlierNumbers(bytes: Buffer, view: DataView, start: number, end: number): boolean {
    if (this.numbers === 0) return false;
    const first = bytes[start] === MINUS ? start + 1 : start;
    const stop = findNonDigit(view, first, end);
    const whole = stop - first;
    if (whole === 0 || whole > SAFE_DIGITS || (whole > 1 && bytes[first] === ZERO)) return false;
    if (stop === end) return whole <= this.unmarked.whole;
    const { withDot } = this;
    const scale = end - stop - 1;
    if (bytes[stop] !== DOT || this.marks !== DOT_ONLY || !withDot.hasFraction) return false;
    const isWithin = whole <= withDot.whole && scale > 0 && scale <= withDot.scale;
    return isWithin && findNonDigit(view, stop + 1, end) === end;
  }

  #addLength(bytes: Buffer, start: number, end: number): void {
    const length = this.#countsCharacters ? countCharacters(bytes, start, end) : end - start;
    this.longest = Math.max(this.longest, length);
  }

  #addTyped(bytes: Buffer, start: number, end: number): boolean {
    if (isBooleanWord(bytes, start, end)) {
      this.booleans++;
      return true;
    }
    if (this.numbers === 0 && this.#addDatetime(bytes, start, end)) return true;
    if (this.#addNumber(bytes, start, end)) return true;
    return this.numbers > 0 && this.#addDatetime(bytes, start, end);
  }

  #addOther(value: string): void {
    const text = value.trim();
    this.isPlain = false;
    if (isMissingMarker(text)) {
      if (text !== '') this.nullWords++;
      return;
    }
    if (text !== value && this.#addTyped(Buffer.from(text), 0, Buffer.byteLength(text))) return;
    if (this.words++ === 0) this.firstWord = example();
    this.#isText = this.words > this.#maxWords && this.words > this.typedValues;
  }

  #addNumber(bytes: Buffer, start: number, end: number): boolean {
    const mark = this.marks === MARK_BITS[','] ? COMMA : DOT;
    const isValid = scanNumber(bytes, start, end, mark);
    // A second scan, with the other mark, may fail and forget it.
    let { money } = number;
    if (isValid) this.#measure(bytes, end, mark);
    const isSettled = isValid && (!number.dependsOnMark || this.marks !== ANY_MARK);
    if (!isSettled && !this.#addWithOtherMark(bytes, start, end, mark, isValid)) return false;
    this.numbers++;
    money ??= number.money;
    if (money) this.#addMoney(money);
    return true;
  }

  #addMoney({ currency, sign }: Money): void {
    if (currency !== '') this.currencies.add(currency);
    if (sign === 'parentheses') this.parenthesized++;
    if (sign === 'trailing minus') this.hasTrailingMinus = true;
  }

  #addWithOtherMark(bytes: Buffer, start: number, end: number, tried: number, wasValid: boolean) {
    const other = tried === DOT ? COMMA : DOT;
    const isValid = scanNumber(bytes, start, end, other);
    if (!isValid && !wasValid) return false;
    if (isValid) this.#measure(bytes, end, other);
    if (isValid !== wasValid)
      this.marks &= MARK_BITS[(isValid ? other : tried) === DOT ? '.' : ','];
    this.markExample ??= example();
    if (!wasValid) this.isPlain = false;
    return true;
  }

  #measure(bytes: Buffer, end: number, mark: number): void {
    if (!number.dependsOnMark) this.unmarked.add(bytes);
    else if (mark === DOT) this.withDot.add(bytes);
    else this.withComma.add(bytes);
    if (!number.isPlain && mark === DOT) this.isPlain = false;
    const { whole, scale } = number;
    const isPhone = number.hasPlus && scale === 0 && whole >= PHONE_DIGITS;
    if (number.hasLeadingZero || isPhone || whole + scale > MAX_DIGITS) this.codes++;
    if (whole > 19 || (whole === 19 && bytes[number.start] === NINE)) this.exceedsBigint = true;
    if (number.hasExponent) this.#addExponent(bytes);
    if (mark !== COMMA || whole < 10 || this.addresses !== this.numbers) return;
    if (IP_ADDRESS.test(bytes.toString('latin1', number.start, end))) this.addresses++;
  }

  #addExponent(bytes: Buffer): void {
    const isSigned = (bytes[number.end + 1] as number) < 0x30;
    if (number.scale === 0 && !isSigned) this.bareExponents++;
    else this.hasExponent = true;
  }

  #addDatetime(bytes: Buffer, start: number, end: number): boolean {
    if (!scanDatetime(bytes, start, end)) return false;
    if (!datetime.isPlain) this.isPlain = false;
    if (!datetime.hasDate) this.times++;
    else if (datetime.hasTime) this.timestamps++;
    else this.dates++;
    if (!datetime.hasDate && datetime.isShortTime) this.hasShortTime = true;
    if (datetime.hasOffset) this.withOffset++;
    if (datetime.hasOffset && datetime.offsetMinutes !== 0) this.hasLocalTime = true;
    if (datetime.fractionDigits > this.fractionDigits)
      this.fractionDigits = datetime.fractionDigits;
    if (datetime.hasShortYear) this.shortYearExample ??= example();
    if (!datetime.needsOrder) return true;
    this.orders &= datetime.orders;
    const isTelling = (datetime.orders & DAY_OR_MONTH_FIRST) !== DAY_OR_MONTH_FIRST;
    if (isTelling || !isSameDayIn(datetime.orders)) this.orderExample ??= example();
    return true;
  }
}

function example(): Example {
  const { rows, record, column } = place;
  const { records, file } = rows as Rows;
  return { file, line: records.lineOf(record), value: records.cell(record, column) };
}
