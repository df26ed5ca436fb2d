import { compile } from '../compile.ts';
import type { ColumnBuilder } from './builder.ts';

/** False, with nothing appended, for a record whose keys are not exactly `names`. */
export type InOrderAppender = (
  record: object,
  names: readonly string[],
  fields: readonly ColumnBuilder[],
) => boolean;

/**
 * Compiles a call for each field. V8 inlines those, where the one call in a loop meets every kind
 * of builder.
 */
export function inOrderAppender(names: readonly string[]): InOrderAppender {
  const appends = names.map(
    (name, slot) => `
      value = record[${JSON.stringify(name)}];
      if (value === null) fields[${slot}].appendNull();
      else fields[${slot}].append(value);`,
  );
  const body = `
    let count = 0, value;
    for (const key in record) if (key !== names[count++]) return false;
    if (count !== names.length) return false;
    ${appends.join('')}
    return true;`;
  return compile('record, names, fields', body);
}
