import { parseFilter } from './filter.ts';
import type { Reply, Request } from './http.ts';
import { type Row, type Rows, rowsOf } from './table.ts';

export interface PageStyle {
  readonly version: 'v3' | 'v4';
  readonly context: string;
  readonly pageSize: number;
}

/** One page of a set, under the request's `$filter`, `$select`, `$skip` and `$top`. */
export function servePage(request: Request, all: Rows, style: PageStyle): Reply {
  const query = request.url.searchParams;
  try {
    const rows = applyFilter(all, query.get('$filter'));
    const project = projection(all, query.get('$select'));
    const skip = Number(query.get('$skip') ?? 0);
    const top = Number(query.get('$top') ?? Number.POSITIVE_INFINITY);
    const end = Math.min(rows.length, skip + Math.min(top, style.pageSize));
    const page = Array.from({ length: end - skip }, (_, at) => project(rows.at(skip + at) as Row));
    const link = end < rows.length && top > style.pageSize ? linkTo(request, end) : undefined;
    return { body: (style.version === 'v3' ? v3Body : v4Body)(style.context, page, link) };
  } catch (error) {
    const { message } = error as Error;
    const v3 = { 'odata.error': { code: '', message: { lang: 'en-US', value: message } } };
    const body = style.version === 'v3' ? v3 : { error: { code: '', message, details: [] } };
    return { status: 400, body: JSON.stringify(body) };
  }
}

function applyFilter(rows: Rows, filter: string | null): Rows {
  if (filter === null || rows.length === 0) return rows;
  return rowsOf(rows).filter(parseFilter(filter, Object.keys(rows.at(0) as Row)));
}

function projection(rows: Rows, select: string | null): (row: Row) => Row {
  if (select === null) return (row) => row;
  const names = select.split(',').map((name) => name.trim());
  const unknown = names.find((name) => rows.length > 0 && !(name in (rows.at(0) as Row)));
  if (unknown) throw new Error(`Could not find a property named '${unknown}'.`);
  return (row) => Object.fromEntries(Object.entries(row).filter(([key]) => names.includes(key)));
}

function linkTo({ url, target }: Request, skip: number): string {
  const kept = (target.split('?')[1] ?? '').split('&').filter((part) => !/^(\$skip=|$)/.test(part));
  return `${url.origin}${url.pathname}?${[...kept, `$skip=${skip}`].join('&')}`;
}

/** Indented with CRLF, a row a line, and only ASCII. */
function v3Body(context: string, rows: readonly Row[], link: string | undefined): string {
  const lines = rows.map((row) => `{\r\n      ${JSON.stringify(row).slice(1, -1)}\r\n    }`);
  const next = link ? `,"odata.nextLink":${JSON.stringify(link)}` : '';
  const text = `{\r\n  "odata.metadata":"${context}","value":[\r\n    ${lines}\r\n  ]${next}\r\n}`;
  const escape16 = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\u0080-\uffff]/g, escape16);
}

/** Compact, with whole values as `598239.0` and the link after the rows. */
function v4Body(context: string, value: readonly Row[], link: string | undefined): string {
  const text = JSON.stringify({ '@odata.context': context, value, '@odata.nextLink': link });
  return text.replace(/("Value":-?\d+),/g, '$1.0,');
}
