import { type JsonCursor, QUOTE } from './cursor.ts';

/** Objects that use ids as keys would otherwise fill the memory. */
const MAX_REMEMBERED_KEYS = 20_000;

/** One spelling of a key, and what its owner does with the values under it. */
export class Key<Target> {
  readonly name: string;
  readonly target: Target;
  /** The key that came after this one last time. */
  follower: Key<Target> | undefined = undefined;
  /** The bytes of `"name"`, quotes included. */
  readonly #spelling: Uint8Array;
  readonly #words: Int32Array;

  constructor(name: string, target: Target, spelling: Uint8Array) {
    this.name = name;
    this.target = target;
    this.#spelling = Uint8Array.from(spelling);
    const view = new DataView(this.#spelling.buffer);
    const length = spelling.length < 4 ? 0 : Math.ceil(spelling.length / 4);
    const wordAt = (index: number) => view.getInt32(Math.min(index * 4, spelling.length - 4), true);
    this.#words = Int32Array.from({ length }, (_, index) => wordAt(index));
  }

  /** Moves past this key if it stands at the cursor. Compares four bytes at a time. */
  skipIfNext(cursor: JsonCursor): boolean {
    const { at, view } = cursor;
    const end = at + this.#spelling.length;
    if (end > cursor.end) return false;
    const words = this.#words;
    const last = words.length - 1;
    for (let index = 0; index < last; index++) {
      if (view.getInt32(at + index * 4, true) !== words[index]) return false;
    }
    const isSame =
      last < 0 ? this.#isShortAt(cursor) : view.getInt32(end - 4, true) === words[last];
    if (isSame) cursor.at = end;
    return isSame;
  }

  #isShortAt({ bytes, at }: JsonCursor): boolean {
    return this.#spelling.every((byte, index) => bytes[at + index] === byte);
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

  /** Reads `"name":`. `previous` is the key before it in this object. */
  read(cursor: JsonCursor, previous: Key<Target> | undefined): Key<Target> {
    if (cursor.peek() !== QUOTE) throw cursor.unexpected('a string in double quotes');
    let key = previous === undefined ? this.#first : previous.follower;
    if (key === undefined || !key.skipIfNext(cursor)) {
      key = this.#lookUp(cursor);
      if (previous === undefined) this.#first = key;
      else previous.follower = key;
    }
    cursor.skipColon();
    return key;
  }

  #lookUp(cursor: JsonCursor): Key<Target> {
    const start = cursor.at;
    const hasEscapes = cursor.skipString();
    const spelling = cursor.bytes.toString('latin1', start, cursor.at);
    const known = this.#known.get(spelling);
    if (known) return known;
    const name = cursor.textOf(start, hasEscapes);
    const key = new Key(name, this.#resolve(name), cursor.bytes.subarray(start, cursor.at));
    if (this.#known.size === MAX_REMEMBERED_KEYS) this.#forget();
    this.#known.set(spelling, key);
    return key;
  }

  #forget(): void {
    for (const key of this.#known.values()) key.follower = undefined;
    this.#known.clear();
  }
}
