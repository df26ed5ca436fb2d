import { CopyOutput, SMALL_FIELD_BYTES } from '@lakekit/metadata/internal/sql';
import type { Convert } from './converter.ts';

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const JSON_TOKEN = new RegExp(String.raw`${QUOTED}|[[\]]`, 'gs');
const ITEM = new RegExp(String.raw`${QUOTED}|[^{},"\s][^{},"]*`, 'gs');
const BOUND = new RegExp(String.raw`${QUOTED}|[^[\](){},"\s][^[\](){},"]*`, 'gs');

/** Takes PostgreSQL's `{1,2}` or JSON's `[1,2]`, and checks each item as a column of its type would. */
export function arrayConverter(checkItem: Convert): Convert {
  const findProblem = partChecker(checkItem, ITEM, /^null\s*$/i);
  return (bytes, start, end, out) => {
    const literal = toLiteral(bytes.toString('utf8', start, end));
    const problem = findProblem(literal.slice(literal.indexOf('{')));
    if (problem !== undefined) return `has an item that ${problem}`;
    out.text(literal);
    return undefined;
  };
}

/** The same for the bounds of `[1,5)`, or of `{[1,5),[7,9)}`. */
export function rangeConverter(checkBound: Convert): Convert {
  const findProblem = partChecker(checkBound, BOUND, /^"?(?:empty|[+-]?infinity)"?\s*$/i);
  return (bytes, start, end, out) => {
    const literal = bytes.toString('utf8', start, end);
    const problem = findProblem(literal);
    if (problem !== undefined) return `has a bound that ${problem}`;
    out.text(literal);
    return undefined;
  };
}

function partChecker(check: Convert, parts: RegExp, noValue: RegExp) {
  const scratch = new CopyOutput(SMALL_FIELD_BYTES);
  return (literal: string): string | undefined => {
    for (const token of literal.match(parts) ?? []) {
      if (noValue.test(token)) continue;
      const part = Buffer.from(token.startsWith('"') ? unquote(token) : token.trim());
      scratch.length = 0;
      scratch.reserve(part.length + SMALL_FIELD_BYTES);
      const problem = check(part, 0, part.length, scratch);
      if (problem !== undefined) return problem;
    }
    return undefined;
  };
}

function unquote(token: string): string {
  const text = token.slice(1, -1);
  // Looking is several times as fast as replacing nothing.
  return text.includes('\\') ? text.replace(/\\(.)/gs, '$1') : text;
}

/** What is not JSON is left for the database to judge. */
function toLiteral(text: string): string {
  if (!text.startsWith('[') || text.includes('\\u0000') || !isJson(text)) return text;
  return text.replace(JSON_TOKEN, (token) => {
    if (token.length === 1) return token === '[' ? '{' : '}';
    if (!token.includes('\\')) return token;
    return `"${(JSON.parse(token) as string).replace(/["\\]/g, '\\$&')}"`;
  });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
