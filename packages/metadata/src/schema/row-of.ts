import type { CATEGORY_DEFAULTS, TypeCategory } from '../types/category.ts';
import type { Metadata } from './metadata.ts';

/**
 * The type of the rows that a literal schema reads as.
 *
 * @example
 * const schema = Metadata.fromDict({ columns: [{ name: 'id', type: 'int64', nullable: false }] });
 * type Row = RowOf<typeof schema>; // { id: bigint }
 */
export type RowOf<Schema> =
  Schema extends Metadata<infer Dict> ? RowOfDict<Dict> : RowOfDict<Schema>;

type RowOfDict<Dict> = Dict extends { columns: readonly (infer Column extends { name: string })[] }
  ? { [C in Column as C['name']]: CellOf<C> | (C extends { nullable: false } ? never : null) }
  : Record<string, unknown>;

type CellOf<Column> = Column extends { type: infer Type extends string }
  ? ValueOf<Type>
  : Column extends { type_category: infer Category extends TypeCategory }
    ? ValueOf<(typeof CATEGORY_DEFAULTS)[Category]>
    : unknown;

interface PlainValues {
  null: null;
  bool: boolean;
  bool_: boolean;
  [number: `${'int' | 'uint'}${number}` | `float${number}`]: number;
  [text: `${string}string` | `${string}utf8` | `decimal128(${string}`]: string;
  [time: `time${32 | 64}(${string}`]: string;
  [instant: `date${number}` | `timestamp(${string}`]: Date;
  [bytes: `binary${string}`]: Uint8Array;
  large_binary: Uint8Array;
}

/** The JavaScript value of a type, given as text. */
export type ValueOf<Type extends string> = Type extends 'int64' | 'uint64'
  ? bigint
  : Type extends `${'list' | 'list_' | 'large_list'}<${infer Item}>`
    ? Nested<Item>[]
    : Type extends `struct<${infer Fields}>`
      ? { [Field in Split<Fields> as FieldParts<Field>[0]]: Nested<FieldParts<Field>[1]> }
      : Type extends `${'map' | 'map_'}<${infer Pair}>`
        ? MapOf<FirstPart<Pair>>
        : Type extends keyof PlainValues
          ? PlainValues[Type]
          : unknown;

type Nested<Type extends string> = ValueOf<Trim<Type>> | null;

type MapOf<Parts extends [string, string]> = Map<ValueOf<Trim<Parts[0]>>, Nested<Parts[1]>>;

type FieldParts<Field extends string> =
  Trim<Field> extends `"${infer Name}":${infer Type}`
    ? [Name, Type]
    : Field extends `${infer Name}:${infer Type}`
      ? [Trim<Name>, Type]
      : [never, never];

type Trim<Text extends string> = Text extends ` ${infer Rest}` | `${infer Rest} `
  ? Trim<Rest>
  : Text;

type Split<Text extends string, Parts = never> = Text extends ''
  ? Parts & string
  : Split<FirstPart<Text>[1], Parts | FirstPart<Text>[0]>;

/** Cuts at the first comma that stands outside brackets and quotes. */
type FirstPart<
  Text extends string,
  Head extends string = '',
  Open extends unknown[] = [],
> = Text extends `"${infer Quoted}"${infer Rest}`
  ? FirstPart<Rest, `${Head}"${Quoted}"`, Open>
  : Text extends `${infer Char}${infer Rest}`
    ? [Char, Open] extends [',', []]
      ? [Head, Rest]
      : FirstPart<Rest, `${Head}${Char}`, OpenAfter<Char, Open>>
    : [Head, ''];

type OpenAfter<Char, Open extends unknown[]> = Char extends '<' | '('
  ? [Char, ...Open]
  : [Char, Open] extends ['>' | ')', [unknown, ...infer Outer]]
    ? Outer
    : Open;
