import type { Row } from './table.ts';

type Test = (row: Row) => boolean;
type Value = string | number;

const TOKEN = /'(?:[^']|'')*'|trim\(\w+\)|[\w.-]+|\S/g;
const COMPARISONS: Readonly<Record<string, (a: Value, b: Value) => boolean>> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
};

/** The part of `$filter` that CBS is known to take, and `not`. As at CBS, `eq` does not look past padding. */
export function parseFilter(filter: string, columns: readonly string[]): Test {
  const tokens = [...(filter.match(TOKEN) ?? [])];
  const accept = (token: string) => tokens[0] === token && tokens.shift();

  const either = (): Test => {
    const tests = [both()];
    while (accept('or')) tests.push(both());
    return (row) => tests.some((test) => test(row));
  };
  const both = (): Test => {
    const tests = [single()];
    while (accept('and')) tests.push(single());
    return (row) => tests.every((test) => test(row));
  };
  const single = (): Test => {
    if (accept('not')) {
      const opposite = single();
      return (row) => !opposite(row);
    }
    if (!accept('(')) return comparison(tokens.splice(0, 3), columns);
    const test = either();
    if (!accept(')')) throw new Error("')' expected.");
    return test;
  };

  const test = either();
  if (tokens.length > 0) throw new Error(`Syntax error at '${tokens[0]}'.`);
  return test;
}

function comparison([left = '', operator = '', right = '']: string[], columns: readonly string[]) {
  const column = left.replace(/^trim\((\w+)\)$/, '$1');
  const compare = COMPARISONS[operator];
  if (!compare) throw new Error(`Syntax error at '${operator}'.`);
  if (!columns.includes(column)) throw new Error(`Could not find a property named '${column}'.`);
  const value = right.startsWith("'") ? right.slice(1, -1).replaceAll("''", "'") : Number(right);
  return (row: Row) =>
    compare(column === left ? (row[column] as Value) : String(row[column]).trim(), value);
}
