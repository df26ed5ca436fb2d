import { MetadataError } from '../errors.ts';
import {
  type DataType,
  MAX_DECIMAL_PRECISION,
  MAX_TYPE_DEPTH,
  type StructField,
  type TimeUnit,
} from './data-type.ts';
import { PLAIN_TYPES, suggestTypeName } from './names.ts';

const MAX_BINARY_WIDTH = 2 ** 31 - 1;
const SPACE = /\s*/y;
const SPACED_BRACKET = /\s+[<(]/y;
const WORD = /\w+/y;
const DIGITS = /\d+/y;
const ZONE = /[\w+\-:/]+/y;
const BARE_FIELD_NAME = /[^:,<>]+/y;
const QUOTED_FIELD_NAME = /"(?:[^"]|"")*"|`(?:[^`]|``)*`/y;
const NO_FIELDS = /null\s*>/y;

/**
 * Parses a type of the schema format.
 *
 * @example parseType('list<int8>') // { kind: 'list', large: false, item: { kind: 'int', … } }
 */
export function parseType(text: string): DataType {
  if (typeof text !== 'string') {
    throw new MetadataError('TYPE_INVALID', 'A type must be text.', 'Pass one such as "int64".');
  }
  return new TypeParser(text).parse();
}

class TypeParser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parse(): DataType {
    const type = this.#type(0);
    this.#skipSpace();
    if (this.#at < this.#text.length) this.#expected('the end of the type');
    return type;
  }

  #type(depth: number): DataType {
    if (depth > MAX_TYPE_DEPTH) this.#fail(`it is nested more than ${MAX_TYPE_DEPTH} levels deep.`);
    const name = this.#match(WORD) ?? this.#expected('a type name');
    if (this.#isBracketSpaced()) this.#fail(`remove the space after "${name}".`);
    switch (name) {
      case 'decimal128':
        return this.#decimal(depth > 0);
      case 'time32':
        return this.#time(['s', 'ms']);
      case 'time64':
        return this.#time(['us', 'ns']);
      case 'timestamp':
        return this.#timestamp();
      case 'list':
      case 'list_':
      case 'large_list':
        return this.#list(name === 'large_list', depth + 1);
      case 'struct':
        return this.#struct(depth + 1);
      case 'map':
      case 'map_':
        return this.#map(depth + 1);
      default:
        return name === 'binary' && this.#accept('(') ? this.#fixedBinary() : this.#plain(name);
    }
  }

  #plain(name: string): DataType {
    const type = PLAIN_TYPES.get(name);
    return type ? { ...type } : this.#fail(`"${name}" is not a type name.${suggestTypeName(name)}`);
  }

  #decimal(isNested: boolean): DataType {
    const form = 'decimal128(10,2)';
    this.#expect('(', form);
    const precision = this.#integer('precision', 1, MAX_DECIMAL_PRECISION);
    // Other readers of the format take a missing scale inside a nested type, and only there.
    if (isNested && this.#accept(')')) return { kind: 'decimal', precision, scale: 0 };
    this.#expect(',', form);
    const scale = this.#integer('scale', 0, precision);
    this.#expect(')', form);
    return { kind: 'decimal', precision, scale };
  }

  #fixedBinary(): DataType {
    const width = this.#integer('width', 1, MAX_BINARY_WIDTH);
    this.#expect(')', 'binary(16)');
    return { kind: 'fixed_binary', width };
  }

  #time(units: readonly TimeUnit[]): DataType {
    const form = 'time32(ms) or time64(us)';
    this.#expect('(', form);
    const unit = this.#unit(units);
    this.#expect(')', form);
    return { kind: 'time', unit };
  }

  #timestamp(): DataType {
    const form = 'timestamp(ms) or timestamp(ms, UTC)';
    this.#expect('(', form);
    const unit = this.#unit(['s', 'ms', 'us', 'ns']);
    const zone = this.#accept(',') ? this.#zone() : undefined;
    this.#expect(')', form);
    return zone === undefined ? { kind: 'timestamp', unit } : { kind: 'timestamp', unit, zone };
  }

  #list(large: boolean, depth: number): DataType {
    this.#expect('<', 'list<int64>');
    const item = this.#type(depth);
    this.#expect('>', 'list<int64>');
    return { kind: 'list', large, item };
  }

  #map(depth: number): DataType {
    const form = 'map_<string,int64>';
    this.#expect('<', form);
    const key = this.#type(depth);
    this.#expect(',', form);
    const value = this.#type(depth);
    this.#expect('>', form);
    return { kind: 'map', key, value };
  }

  #struct(depth: number): DataType {
    const form = 'struct<a:int64,b:string>';
    this.#expect('<', form);
    // The format's own spelling of a struct whose fields are not known.
    if (this.#match(NO_FIELDS)) return { kind: 'struct', fields: [] };
    const fields = new Map<string, StructField>();
    do {
      const name = this.#fieldName();
      if (fields.has(name)) this.#fail(`the field "${name}" appears twice.`);
      this.#expect(':', form);
      fields.set(name, { name, type: this.#type(depth) });
    } while (this.#accept(','));
    this.#expect('>', form);
    return { kind: 'struct', fields: [...fields.values()] };
  }

  #fieldName(): string {
    const quoted = this.#match(QUOTED_FIELD_NAME);
    if (quoted === undefined) {
      return this.#match(BARE_FIELD_NAME)?.trim() ?? this.#expected('a field name');
    }
    const quote = quoted.charAt(0);
    return quoted.slice(1, -1).replaceAll(quote + quote, quote);
  }

  #unit(units: readonly TimeUnit[]): TimeUnit {
    const word = this.#match(WORD);
    const unit = units.find((candidate) => candidate === word);
    return unit ?? this.#fail(`the unit must be one of ${units.join(', ')}.`);
  }

  #zone(): string {
    const zone = this.#match(ZONE) ?? this.#expected('a time zone');
    if (isTimeZone(zone)) return zone;
    return this.#fail(`"${zone}" is not a time zone such as UTC, +01:00 or Europe/Amsterdam.`);
  }

  #integer(what: string, least: number, most: number): number {
    const value = Number(this.#match(DIGITS) ?? this.#expected(`the ${what}`));
    if (value < least || value > most) this.#fail(`the ${what} must be ${least} to ${most}.`);
    return value;
  }

  /** Other readers of the format refuse `list <int8>`, so a file must not come to hold it. */
  #isBracketSpaced(): boolean {
    SPACED_BRACKET.lastIndex = this.#at;
    return SPACED_BRACKET.test(this.#text);
  }

  #skipSpace(): void {
    SPACE.lastIndex = this.#at;
    SPACE.test(this.#text);
    this.#at = SPACE.lastIndex;
  }

  #match(pattern: RegExp): string | undefined {
    this.#skipSpace();
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #accept(symbol: string): boolean {
    this.#skipSpace();
    const found = this.#text[this.#at] === symbol;
    if (found) this.#at++;
    return found;
  }

  #expect(symbol: string, form: string): void {
    if (this.#accept(symbol)) return;
    this.#fail(`expected "${symbol}" at character ${this.#at + 1}, as in ${form}.`);
  }

  #expected(what: string): never {
    return this.#fail(`expected ${what} at character ${this.#at + 1}.`);
  }

  #fail(reason: string): never {
    const shown = this.#text.length > 80 ? `${this.#text.slice(0, 77)}...` : this.#text;
    const problem = `${JSON.stringify(shown)} is not a valid type:`;
    throw new MetadataError('TYPE_INVALID', problem, reason, { details: { position: this.#at } });
  }
}

function isTimeZone(zone: string): boolean {
  // Intl takes tens of milliseconds to start, which the usual zones need not pay.
  if (/^(UTC|[+-]([01]\d|2[0-3]):[0-5]\d)$/.test(zone)) return true;
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return true;
  } catch {
    return false;
  }
}
