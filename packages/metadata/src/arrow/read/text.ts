import type { Data } from 'apache-arrow';
import type { DataType, TypeOfKind } from '../../types/data-type.ts';
import { formatFloat } from '../values/float.ts';
import { formatDate, formatTimestamp } from '../values/temporal.ts';
import {
  bytesReader,
  childOf,
  daysReader,
  floatReader,
  momentReader,
  orNull,
  type Reader,
  rangeReader,
} from './scalars.ts';
import { mapped, valueReader } from './values.ts';

/**
 * Reads values as text with every digit: ISO 8601 for dates and times (with `Z` if the type has a
 * zone), base64 for binary, and JSON for what is nested. `appendText` reads the scalars back.
 */
export function textReader(data: Data, type: DataType): Reader<string | null> {
  return orNull(data, presentTextReader(data, type));
}

/** Reads values as JSON text. Numbers keep every digit; NaN and the infinities become strings. */
export function jsonReader(data: Data, type: DataType): Reader<string> {
  const read = textReader(data, type);
  switch (type.kind) {
    case 'float':
      return mapped(read, (text) => (text && /[NI]/.test(text) ? `"${text}"` : String(text)));
    case 'string':
    case 'binary':
    case 'fixed_binary':
    case 'date':
    case 'time':
    case 'timestamp':
      return mapped(read, (text) => JSON.stringify(text));
    default:
      return mapped(read, String);
  }
}

function presentTextReader(data: Data, type: DataType): Reader<string> {
  switch (type.kind) {
    case 'float':
      return mapped(floatReader(data, type), (value) => formatFloat(value, type.bits));
    case 'binary':
    case 'fixed_binary':
      return mapped(bytesReader(data), (bytes) => bytes.toString('base64'));
    case 'date':
      return mapped(daysReader(data, type), formatDate);
    case 'timestamp': {
      const zone = type.zone === undefined ? '' : 'Z';
      return mapped(momentReader(data, type.unit), (moment) => formatTimestamp(moment) + zone);
    }
    case 'list':
      return mapped(rangeReader(data, jsonReader(childOf(data), type.item)), (all) => `[${all}]`);
    case 'struct':
      return structJsonReader(data, type);
    case 'map':
      return mapJsonReader(data, type);
    default:
      return mapped(valueReader(data, type), String);
  }
}

function structJsonReader(data: Data, type: TypeOfKind<'struct'>): Reader<string> {
  const members = type.fields.map((field, slot) => {
    const label = `${slot === 0 ? '' : ','}${JSON.stringify(field.name)}:`;
    return { label, read: jsonReader(childOf(data, slot), field.type) };
  });
  return (row) => {
    let text = '{';
    for (const { label, read } of members) text += label + read(row);
    return `${text}}`;
  };
}

function mapJsonReader(data: Data, type: TypeOfKind<'map'>): Reader<string> {
  const readKey = textReader(childOf(childOf(data), 0), type.key);
  const readValue = jsonReader(childOf(childOf(data), 1), type.value);
  const readMember = (at: number) => `${JSON.stringify(String(readKey(at)))}:${readValue(at)}`;
  return mapped(rangeReader(data, readMember), (members) => `{${members}}`);
}
