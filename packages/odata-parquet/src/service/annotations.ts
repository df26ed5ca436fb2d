import type { EntitySetOptions } from '../options.ts';

const INCLUDE = /,?\s*(?:odata\.)?include-annotations\s*=\s*(?:"([^"]*)"|([^\s,;]+))/i;

/** Moves the terms that a Prefer header asks for into `annotations`, which makes that header. */
export function withPreferredAnnotations(options: EntitySetOptions): EntitySetOptions {
  const { annotations = [], headers = {} } = options;
  const name = Object.keys(headers).find((each) => each.toLowerCase() === 'prefer') ?? '';
  const [match, quoted, bare] = INCLUDE.exec(headers[name] ?? '') ?? [];
  if (match === undefined) return options;
  const terms = (quoted ?? bare ?? '').split(',').map((term) => term.trim());
  const others = (headers[name] ?? '').replace(match, '').replace(/^\s*,/, '').trim();
  return {
    ...options,
    annotations: [...annotations, ...terms.filter((term) => term !== '')],
    headers: { ...headers, [name]: others },
  };
}

export function preferAnnotations(terms: readonly string[]): string[] {
  return terms.length === 0 ? [] : [`odata.include-annotations="${terms.join(',')}"`];
}

/** Matches keys such as `state@A.B.FormattedValue`. OData's own links and types stay out. */
export function annotationPattern(terms: readonly string[]): RegExp | undefined {
  const patterns = terms
    .filter((term) => !term.startsWith('-'))
    .map((term) => term.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*'));
  if (patterns.length === 0) return undefined;
  return new RegExp(`^[^@]+@(?!odata\\.|\\w+$)(${patterns.join('|')})(#\\w+)?$`);
}

/** The terms that are named in full, for each of which every property gets a column. */
export function namedTerms(terms: readonly string[]): string[] {
  return [...new Set(terms.filter((term) => !/^-|^odata\.|\*/.test(term) && term.includes('.')))];
}
