import { CLOSE_OBJECT, type JsonCursor, OPEN_OBJECT, QUOTE } from './cursor.ts';

/** Objects that use ids as keys would otherwise fill the memory. */
const MAX_REMEMBERED_KEYS = 20_000;

/** A key with all that stands between two values, such as `,"name":`, and what its owner does. */
export class Key<Target> {
  readonly name: string;
  readonly target: Target;
  /** The key that came after this one last time. */
  follower: Key<Target> | undefined = undefined;
  readonly #length: number;
  readonly #lineEnds: number;
  /** The first and last four bytes, and those between them eight at a time. */
  readonly #head: number;
  readonly #tail: number;
  readonly #middle: number[] = [];

  constructor(name: string, target: Target, spelling: Buffer, lineEnds: number) {
    this.name = name;
    this.target = target;
    // One that is too short to compare is taken never to fit.
    this.#length = spelling.length < 4 ? 2 ** 30 - 1 : spelling.length;
    this.#lineEnds = lineEnds;
    this.#head = spelling.length < 4 ? 0 : spelling.readInt32LE(0);
    this.#tail = spelling.length < 4 ? 0 : spelling.readInt32LE(spelling.length - 4);
    // Two doubles are equal only if their bytes are, but for zeros, which JSON cannot spell.
    for (let at = 4; at < spelling.length - 4; at += 8) {
      this.#middle.push(spelling.readDoubleLE(Math.min(at, spelling.length - 8)));
    }
  }

  /** Moves past this key if it stands at the cursor. */
  skipIfNext(cursor: JsonCursor): boolean {
    const { at, view } = cursor;
    const end = at + this.#length;
    if (end > cursor.end || view.getInt32(at, true) !== this.#head) return false;
    if (view.getInt32(end - 4, true) !== this.#tail) return false;
    const middle = this.#middle;
    for (let index = 0; index < middle.length; index++) {
      const word = view.getFloat64(Math.min(at + 4 + index * 8, end - 8), true);
      if (word !== middle[index]) return false;
    }
    cursor.at = end;
    cursor.line += this.#lineEnds;
    return true;
  }
}

/**
 * Finds the keys of objects that are much alike. Most records have their keys in the order of the
 * record before, so it tries that key first, and makes no string unless the guess is wrong.
 */
export class KeyReader<Target> {
  readonly #resolve: (name: string) => Target;
  readonly #known = new Map<string, Key<Target>>();
  #first: Key<Target> | undefined = undefined;

  constructor(resolve: (name: string) => Target) {
    this.#resolve = resolve;
  }

  /** Moves into an object and past its first key. Undefined if it has none. */
  first(cursor: JsonCursor): Key<Target> | undefined {
    if (!cursor.enter(OPEN_OBJECT)) return undefined;
    if (!this.#first?.skipIfNext(cursor))
      this.#first = this.#lookUp(cursor, cursor.at, cursor.line);
    return this.#first;
  }

  /** After a value, moves past the next key. Undefined past the end of the object. */
  next(cursor: JsonCursor, previous: Key<Target>): Key<Target> | undefined {
    const guess = previous.follower;
    if (guess?.skipIfNext(cursor)) return guess;
    const { at, line } = cursor;
    if (!cursor.next(CLOSE_OBJECT)) return undefined;
    previous.follower = this.#lookUp(cursor, at, line);
    return previous.follower;
  }

  #lookUp(cursor: JsonCursor, start: number, line: number): Key<Target> {
    if (cursor.peek() !== QUOTE) throw cursor.unexpected('a string in double quotes');
    const quote = cursor.at;
    cursor.skipString();
    cursor.skipColon();
    const spelling = cursor.bytes.toString('latin1', start, cursor.at);
    const known = this.#known.get(spelling);
    if (known) return known;
    const name = cursor.fork(quote).readString();
    const bytes = cursor.bytes.subarray(start, cursor.at);
    const key = new Key(name, this.#resolve(name), bytes, cursor.line - line);
    if (this.#known.size === MAX_REMEMBERED_KEYS) this.#forget();
    this.#known.set(spelling, key);
    return key;
  }

  #forget(): void {
    for (const key of this.#known.values()) key.follower = undefined;
    this.#known.clear();
  }
}
