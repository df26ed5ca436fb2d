import { isValueError } from '../arrow/values/value-error.ts';
import { CLOSE_ARRAY, OPEN_ARRAY, OPEN_OBJECT } from './cursor.ts';
import { ObjectDecoder, refuseValue, type ValueDecoder, type ValueOptions } from './values.ts';

/** Keys and array indexes, from the record down to a value. */
export type JsonPath = readonly (string | number)[];

export interface Pick {
  readonly column: string;
  readonly path: JsonPath;
  readonly decode: ValueDecoder;
}

/** Decodes the values at these paths, and passes over the rest of the record. */
export function pickDecoder(picks: readonly Pick[], options: ValueOptions): ValueDecoder {
  const here = picks.filter(({ path }) => path.length === 0).map(namedDecoder);
  const steps = new Map<string | number, Pick[]>();
  for (const pick of picks) {
    const [step, ...path] = pick.path;
    if (step !== undefined) steps.set(step, [...(steps.get(step) ?? []), { ...pick, path }]);
  }
  const decoders = steps.size > 0 ? [...here, stepDecoder(steps, options)] : here;
  const last = decoders.pop() as ValueDecoder;
  if (decoders.length === 0) return last;
  return (cursor) => {
    for (const decode of decoders) decode(cursor.fork());
    last(cursor);
  };
}

/** Marks an error with its column, which the keys on the way to the value need not spell. */
function namedDecoder({ column, decode }: Pick): ValueDecoder {
  return (cursor) => {
    try {
      decode(cursor);
    } catch (error) {
      throw isValueError(error) ? Object.assign(error, { column }) : error;
    }
  };
}

function stepDecoder(steps: Map<string | number, Pick[]>, options: ValueOptions): ValueDecoder {
  const all = [...steps].map(([step, picks]) => ({ step, decode: pickDecoder(picks, options) }));
  const members = all.flatMap(({ step, decode }) =>
    typeof step === 'string' ? [{ name: step, decode }] : [],
  );
  const object = new ObjectDecoder(members, { ...options, ignoreKey: () => true });
  const items = new Map(all.map(({ step, decode }) => [step, decode]));
  const lastIndex = Math.max(-1, ...all.map(({ step }) => (typeof step === 'number' ? step : -1)));
  const decodeArray = arrayDecoder(items, lastIndex);
  return (cursor) => {
    const byte = cursor.peek();
    if (byte === OPEN_OBJECT) object.decode(cursor);
    else if (byte === OPEN_ARRAY) decodeArray(cursor);
    else cursor.skipValue();
  };
}

function arrayDecoder(items: Map<string | number, ValueDecoder>, lastIndex: number): ValueDecoder {
  return (cursor) => {
    const start = cursor.at;
    let index = 0;
    for (let more = cursor.enter(OPEN_ARRAY); more; more = cursor.next(CLOSE_ARRAY)) {
      const decode = items.get(index++);
      if (decode) decode(cursor);
      else cursor.skipValue();
    }
    if (index > lastIndex) return;
    throw refuseValue(cursor.fork(start), `has no item ${lastIndex}`, 'Correct it or the path.');
  };
}
