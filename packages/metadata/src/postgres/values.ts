import { daysFromCivil, SECONDS_PER_DAY } from '../arrow/values/calendar.ts';
import { PreciseDate } from '../arrow/values/precise-date.ts';
import type { QueryResult, TextResult } from './database.ts';

type Parser = (text: string) => unknown;

const asText: Parser = (text) => text;
const asBoolean: Parser = (text) => text === 't';
const asBytes: Parser = (text) => new Uint8Array(Buffer.from(text.slice(2), 'hex'));

/** The OIDs of a type and of its array, which are the same on every server. */
export const TYPE_IDS = {
  boolean: [16, 1000],
  bytea: [17, 1001],
  name: [19, 1003],
  bigint: [20, 1016],
  smallint: [21, 1005],
  integer: [23, 1007],
  text: [25, 1009],
  oid: [26, 1028],
  json: [114, 199],
  real: [700, 1021],
  double: [701, 1022],
  char: [1042, 1014],
  varchar: [1043, 1015],
  date: [1082, 1182],
  time: [1083, 1183],
  timestamp: [1114, 1115],
  timestamptz: [1184, 1185],
  numeric: [1700, 1231],
  uuid: [2950, 2951],
  jsonb: [3802, 3807],
} as const;

const SCALAR_PARSERS: Readonly<Record<string, Parser>> = {
  boolean: asBoolean,
  bytea: asBytes,
  bigint: BigInt,
  smallint: Number,
  integer: Number,
  oid: Number,
  real: (text) => Math.fround(Number(text)),
  double: Number,
  date: asDate,
  timestamp: asDate,
  timestamptz: asDate,
};

const PARSERS = new Map<number, Parser>();
for (const [name, [id, arrayId]] of Object.entries(TYPE_IDS)) {
  const parse = SCALAR_PARSERS[name] ?? asText;
  PARSERS.set(id, parse).set(arrayId, (text) => parseArray(text, parse));
}

/** Rows as objects of exact values. A type with no exact match in JavaScript stays text. */
export function parseResult<Row>(result: TextResult): QueryResult<Row> {
  const columns = result.columns.map(({ name, typeId }) => ({
    name,
    parse: PARSERS.get(typeId) ?? asText,
  }));
  // A copy of this has every column as its own key, so that even `__proto__` is only a name.
  const blank = Object.fromEntries(columns.map(({ name }) => [name, null]));
  const rows = result.rows.map((texts) => {
    const row: Record<string, unknown> = { ...blank };
    for (const [slot, { name, parse }] of columns.entries()) {
      const text = texts[slot] ?? null;
      row[name] = text === null ? null : parse(text);
    }
    return row as Row;
  });
  return { ...result, rows };
}

const MOMENT = /^(\d+)-(\d\d)-(\d\d)(?: (\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:\+00)?)?( BC)?$/;

/** `infinity`, and years past the range of a `Date`, stay text. */
function asDate(text: string): Date | string {
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction = '', era] =
    MOMENT.exec(text) ?? [];
  const days = daysFromCivil(era ? 1 - Number(year) : Number(year), Number(month), Number(day));
  const clock = Number(hour) * 3600 + Number(minute) * 60 + Number(second);
  const micros = Number(fraction.padEnd(6, '0'));
  const millis = (days * SECONDS_PER_DAY + clock) * 1000 + Math.floor(micros / 1000);
  const extraNanos = (micros % 1000) * 1000;
  const date = extraNanos === 0 ? new Date(millis) : new PreciseDate(millis, extraNanos);
  return Number.isNaN(date.getTime()) ? text : date;
}

const ARRAY_TOKEN = /[{}]|"((?:[^"\\]+|\\.)*)"|[^{},]+/gs;

/** The items of an array as the server prints it, nested as its dimensions are. */
function parseArray(text: string, parseItem: Parser): unknown {
  const outermost: unknown[] = [];
  const open = [outermost];
  // Bounds such as `[0:2]=` may come first.
  for (const [token, quoted] of text.slice(text.indexOf('{')).matchAll(ARRAY_TOKEN)) {
    const items = open.at(-1) ?? outermost;
    if (token === '{') open.push([]);
    else if (token === '}') open.at(-2)?.push(open.pop());
    else if (quoted !== undefined) items.push(parseItem(quoted.replace(/\\(.)/gs, '$1')));
    else items.push(token === 'NULL' ? null : parseItem(token));
  }
  return outermost[0];
}
