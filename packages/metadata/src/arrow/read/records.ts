import { compile } from '../compile.ts';
import { withinField } from '../values/value-error.ts';
import type { Reader } from './scalars.ts';

type RecordReader = Reader<Record<string, unknown>>;
type Factory = (readers: readonly Reader<unknown>[]) => RecordReader;

/** Reads objects that have these keys, each from its own reader. */
export function recordReader(
  names: readonly string[],
  readers: readonly Reader<unknown>[],
): RecordReader {
  const read = factoryOf(names)(readers);
  return (row) => {
    try {
      return read(row);
    } catch (error) {
      const failing = readers.findIndex((reader) => throwsAt(reader, row));
      throw withinField(error, names[failing] ?? '');
    }
  };
}

/**
 * Compiles an object literal. V8 then allocates long-lived rows whole and in the old generation,
 * where filling objects key by key spends half of its time in the collector.
 */
function factoryOf(names: readonly string[]): Factory {
  const members = names.map((name, slot) => `${keyLiteral(name)}: read${slot}(row)`);
  const locals = names.map((_, slot) => `const read${slot} = readers[${slot}];`);
  const body = `${locals.join('')} return (row) => ({ ${members.join(', ')} });`;
  return compile('readers', body);
}

/** A name enters the code only as a string literal. Unbracketed, `__proto__` would set the prototype. */
function keyLiteral(name: string): string {
  return name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
}

function throwsAt(read: Reader<unknown>, row: number): boolean {
  try {
    read(row);
    return false;
  } catch {
    return true;
  }
}
