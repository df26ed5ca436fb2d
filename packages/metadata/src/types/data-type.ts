export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

export interface StructField {
  readonly name: string;
  readonly type: DataType;
}

/** A parsed column type. `large` only changes Arrow's offsets from 32 to 64 bits. */
export type DataType =
  | { readonly kind: 'null' }
  | { readonly kind: 'bool' }
  | { readonly kind: 'int'; readonly bits: 8 | 16 | 32 | 64; readonly signed: boolean }
  | { readonly kind: 'float'; readonly bits: 16 | 32 | 64 }
  | { readonly kind: 'decimal'; readonly precision: number; readonly scale: number }
  | { readonly kind: 'string'; readonly large: boolean }
  | { readonly kind: 'binary'; readonly large: boolean }
  | { readonly kind: 'fixed_binary'; readonly width: number }
  | { readonly kind: 'date'; readonly bits: 32 | 64 }
  | { readonly kind: 'time'; readonly unit: TimeUnit }
  | { readonly kind: 'timestamp'; readonly unit: TimeUnit; readonly zone?: string }
  | { readonly kind: 'list'; readonly large: boolean; readonly item: DataType }
  | { readonly kind: 'struct'; readonly fields: readonly StructField[] }
  | { readonly kind: 'map'; readonly key: DataType; readonly value: DataType };

export type TypeOfKind<Kind extends DataType['kind']> = Extract<DataType, { kind: Kind }>;

export const MAX_TYPE_DEPTH = 64;
export const MAX_DECIMAL_PRECISION = 38;

/** How many digits of a second each unit holds. */
export const UNIT_DIGITS: Readonly<Record<TimeUnit, number>> = { s: 0, ms: 3, us: 6, ns: 9 };

export function childTypes(type: DataType): DataType[] {
  if (type.kind === 'list') return [type.item];
  if (type.kind === 'struct') return type.fields.map((field) => field.type);
  return type.kind === 'map' ? [type.key, type.value] : [];
}

export function isNested(type: DataType): type is TypeOfKind<'list' | 'struct' | 'map'> {
  return type.kind === 'list' || type.kind === 'struct' || type.kind === 'map';
}

/** The same nesting, with each type that is not nested put through `replace`. */
export function mapLeafTypes(type: DataType, replace: (leaf: DataType) => DataType): DataType {
  const visit = (child: DataType) => mapLeafTypes(child, replace);
  switch (type.kind) {
    case 'list':
      return { ...type, item: visit(type.item) };
    case 'struct':
      return { ...type, fields: type.fields.map((f) => ({ name: f.name, type: visit(f.type) })) };
    case 'map':
      return { ...type, key: visit(type.key), value: visit(type.value) };
    default:
      return replace(type);
  }
}
