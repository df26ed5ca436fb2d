import { SqlError } from './errors.ts';
import { type Dialect, parameterText, quoteLiteral, type SqlValue } from './literals.ts';

/** PostgreSQL cuts a longer name with only a notice, so two names could become one. */
export const MAX_IDENTIFIER_BYTES = 63;

/** A statement or a piece of one. Text enters only through this file's functions. */
export interface Sql {
  /** With `$1`, `$2`... for the values, which are in the text form that the server reads. */
  toQuery(dialect?: Dialect): { text: string; values: (string | null)[] };
  /** With every value as a literal, for a printed script or an API that binds nothing. */
  toText(dialect?: Dialect): string;
}

export interface TableName {
  /** Without one, the server's search path decides. */
  readonly schema?: string | undefined;
  readonly name: string;
}

type Part = string | { readonly value: SqlValue; readonly inline: boolean };

class Fragment implements Sql {
  readonly #parts: readonly Part[];

  constructor(parts: readonly Part[]) {
    this.#parts = parts;
  }

  static addTo(parts: Part[], piece: Sql | SqlValue): void {
    if (piece instanceof Fragment) for (const part of piece.#parts) parts.push(part);
    else parts.push({ value: piece as SqlValue, inline: false });
  }

  toQuery(dialect: Dialect = 'postgres'): { text: string; values: (string | null)[] } {
    const values: (string | null)[] = [];
    const text = this.#render(dialect, (value) => `$${values.push(parameterText(value))}`);
    return { text, values };
  }

  toText(dialect: Dialect = 'postgres'): string {
    return this.#render(dialect);
  }

  #render(dialect: Dialect, bind?: (value: SqlValue) => string): string {
    const texts: string[] = [];
    for (const part of this.#parts) {
      if (part === '') continue;
      if (typeof part === 'string') texts.push(part);
      else if (bind && !part.inline) texts.push(bind(part.value));
      else texts.push(setApart(quoteLiteral(part.value, dialect), texts.at(-1) ?? ' '));
    }
    return texts.join('');
  }
}

/** A literal must not fuse with what precedes it: `-` and `-1` would start a comment. */
function setApart(literalText: string, before: string): string {
  return /[\s([]/.test(before.slice(-1)) ? literalText : ` ${literalText}`;
}

/** `sql`delete from ${identifier(table)} where id = ${id}``: pieces nest, and values are bound. */
export function sql(texts: TemplateStringsArray, ...pieces: readonly (Sql | SqlValue)[]): Sql {
  const parts: Part[] = [];
  for (const [index, text] of texts.entries()) {
    if (index > 0) Fragment.addTo(parts, pieces[index - 1] as Sql | SqlValue);
    parts.push(text);
  }
  return new Fragment(parts);
}

/** Pieces or values, with a comma or `separator` between them. */
export function join(pieces: readonly (Sql | SqlValue)[], separator: Sql = sql`, `): Sql {
  const parts: Part[] = [];
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) Fragment.addTo(parts, separator);
    Fragment.addTo(parts, piece);
  }
  return new Fragment(parts);
}

/** A value that is always written into the text, as DDL and COPY take no parameters. */
export function literal(value: SqlValue): Sql {
  return new Fragment([{ value, inline: true }]);
}

/** A quoted name. `identifier('t', 'id')` is `"t"."id"`. */
export function identifier(...names: readonly [string, ...string[]]): Sql {
  return new Fragment([names.map(quoteName).join('.')]);
}

/** `"a", "b"`, or with a qualifier `"t"."a", "t"."b"`. */
export function identifiers(names: readonly string[], qualifier?: string): Sql {
  return join(
    names.map((name) => (qualifier === undefined ? identifier(name) : identifier(qualifier, name))),
  );
}

export function tableIdentifier({ schema, name }: TableName): Sql {
  return schema === undefined ? identifier(name) : identifier(schema, name);
}

/** SQL that its author means to run, such as a model's expression. Never pass data through it. */
export function trustedSql(text: string): Sql {
  const endsInComment = text.slice(text.lastIndexOf('\n') + 1).includes('--');
  return new Fragment([endsInComment ? `${text}\n` : text]);
}

function quoteName(name: string): string {
  if (name !== '' && !/[\0\p{Cs}]/u.test(name) && Buffer.byteLength(name) <= MAX_IDENTIFIER_BYTES) {
    return `"${name.replaceAll('"', '""')}"`;
  }
  throw new SqlError(
    'IDENTIFIER_INVALID',
    `${JSON.stringify(name)} cannot be the name of a table or column.`,
    `Use 1 to ${MAX_IDENTIFIER_BYTES} bytes of text, with no NUL.`,
    { details: { name } },
  );
}
