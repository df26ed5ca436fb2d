import {
  type DataType,
  MAX_DECIMAL_PRECISION,
  type StructField,
  type TypeOfKind,
  UNIT_DIGITS,
} from './data-type.ts';

/** Whether every value of `from` is also a value of `to`, with the same meaning. */
export function widensTo(from: DataType, to: DataType): boolean {
  if (from.kind === 'null') return true;
  switch (to.kind) {
    case 'int':
      if (from.kind !== 'int') return false;
      return from.signed === to.signed ? to.bits >= from.bits : to.signed && to.bits > from.bits;
    case 'float':
      // Even an integer that a float holds exactly stops being exact in sums and joins.
      return from.kind === 'float' && to.bits >= from.bits;
    case 'decimal': {
      const digits = decimalDigits(from);
      if (!digits) return false;
      return to.scale >= digits.fraction && to.precision - to.scale >= digits.whole;
    }
    case 'binary':
      return from.kind === 'binary' || from.kind === 'fixed_binary';
    case 'fixed_binary':
      return from.kind === 'fixed_binary' && from.width === to.width;
    case 'time':
      return from.kind === 'time' && UNIT_DIGITS[to.unit] >= UNIT_DIGITS[from.unit];
    case 'timestamp':
      return from.kind === 'timestamp' && timestampWidensTo(from, to);
    case 'list':
      return from.kind === 'list' && widensTo(from.item, to.item);
    case 'map':
      return from.kind === 'map' && widensTo(from.key, to.key) && widensTo(from.value, to.value);
    case 'struct':
      return from.kind === 'struct' && fieldsWidenTo(from.fields, to.fields);
    default:
      return from.kind === to.kind;
  }
}

/** The narrowest type that holds the values of both, if there is one. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  if (widensTo(b, a)) return a;
  if (widensTo(a, b)) return b;
  if (a.kind === 'list' && b.kind === 'list') {
    const item = commonType(a.item, b.item);
    return item && { ...a, item };
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const key = commonType(a.key, b.key);
    const value = commonType(a.value, b.value);
    return key && value && { kind: 'map', key, value };
  }
  if (a.kind === 'struct' && b.kind === 'struct') return commonStruct(a.fields, b.fields);
  return commonNumber(a, b);
}

/** `type`, with each `null` in it replaced by what `model` has in that place, or else by string. */
export function fillNullType(type: DataType, model?: DataType): DataType {
  switch (type.kind) {
    case 'null':
      return model && model.kind !== 'null'
        ? fillNullType(model)
        : { kind: 'string', large: false };
    case 'list': {
      const item = fillNullType(type.item, model?.kind === 'list' ? model.item : undefined);
      return { ...type, item };
    }
    case 'map': {
      const { key, value } = model?.kind === 'map' ? model : { key: undefined, value: undefined };
      return { ...type, key: fillNullType(type.key, key), value: fillNullType(type.value, value) };
    }
    case 'struct': {
      const known = typesByName(model?.kind === 'struct' ? model.fields : []);
      const fill = (f: StructField) => ({ ...f, type: fillNullType(f.type, known.get(f.name)) });
      return { ...type, fields: type.fields.map(fill) };
    }
    default:
      return type;
  }
}

function timestampWidensTo(from: TypeOfKind<'timestamp'>, to: TypeOfKind<'timestamp'>): boolean {
  if ((from.zone === undefined) !== (to.zone === undefined)) return false;
  // Nanoseconds reach only from 1677 to 2262, which leaves out the common end date 9999-12-31.
  if (to.unit === 'ns') return from.unit === 'ns';
  return UNIT_DIGITS[to.unit] >= UNIT_DIGITS[from.unit];
}

function typesByName(fields: readonly StructField[]): Map<string, DataType> {
  return new Map(fields.map(({ name, type }) => [name, type]));
}

function fieldsWidenTo(from: readonly StructField[], to: readonly StructField[]): boolean {
  const targets = typesByName(to);
  return from.every(({ name, type }) => {
    const target = targets.get(name);
    return target !== undefined && widensTo(type, target);
  });
}

function commonStruct(a: readonly StructField[], b: readonly StructField[]): DataType | undefined {
  const types = typesByName(a);
  for (const field of b) {
    const type = commonType(types.get(field.name) ?? field.type, field.type);
    if (!type) return undefined;
    types.set(field.name, type);
  }
  return { kind: 'struct', fields: [...types].map(([name, type]) => ({ name, type })) };
}

function commonNumber(a: DataType, b: DataType): DataType | undefined {
  for (const bits of [16, 32, 64] as const) {
    const integer = { kind: 'int', bits, signed: true } as const;
    if (widensTo(a, integer) && widensTo(b, integer)) return integer;
  }
  const [first, second] = [decimalDigits(a), decimalDigits(b)];
  if (!first || !second) return undefined;
  const scale = Math.max(first.fraction, second.fraction);
  const precision = Math.max(first.whole, second.whole) + scale;
  return precision <= MAX_DECIMAL_PRECISION ? { kind: 'decimal', precision, scale } : undefined;
}

function decimalDigits(type: DataType): { whole: number; fraction: number } | undefined {
  if (type.kind === 'decimal') return { whole: type.precision - type.scale, fraction: type.scale };
  if (type.kind !== 'int') return undefined;
  const limit = 2n ** BigInt(type.signed ? type.bits - 1 : type.bits);
  return { whole: String(limit).length, fraction: 0 };
}
