import type { DataType, StructField } from './data-type.ts';

/** The one spelling of a type, which `parseType` reads back. */
export function printType(type: DataType): string {
  switch (type.kind) {
    case 'null':
    case 'bool':
      return type.kind;
    case 'int':
      return `${type.signed ? 'int' : 'uint'}${type.bits}`;
    case 'float':
    case 'date':
      return `${type.kind}${type.bits}`;
    case 'decimal':
      return `decimal128(${type.precision},${type.scale})`;
    case 'string':
    case 'binary':
      return type.large ? `large_${type.kind}` : type.kind;
    case 'fixed_binary':
      return `binary(${type.width})`;
    case 'time':
      return `time${type.unit === 's' || type.unit === 'ms' ? 32 : 64}(${type.unit})`;
    case 'timestamp':
      return type.zone ? `timestamp(${type.unit}, ${type.zone})` : `timestamp(${type.unit})`;
    case 'list':
      return `${type.large ? 'large_list' : 'list'}<${printType(type.item)}>`;
    case 'struct':
      return `struct<${type.fields.map(printField).join(',') || 'null'}>`;
    case 'map':
      return `map_<${printType(type.key)},${printType(type.value)}>`;
  }
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || (a.kind === b.kind && printType(a) === printType(b));
}

function printField({ name, type }: StructField): string {
  const needsQuotes = name === '' || name !== name.trim() || /[:,<>()[\]"`\p{Cc}]/u.test(name);
  return `${needsQuotes ? `"${name.replaceAll('"', '""')}"` : name}:${printType(type)}`;
}
