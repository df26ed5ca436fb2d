import type { StringBuilder } from '../arrow/build/bytes.ts';
import { decodeUtf8 } from '../arrow/values/utf8.ts';
import type { JsonCursor } from './cursor.ts';
import { BACKSLASH, escapeLength, halfOfPair, pointOfEscape, writeUtf8 } from './escapes.ts';
import * as words from './words.ts';

// As constants of this file, which V8 need not look up at each use.
const { byteOf, bytesBefore, stringStops } = words;
const QUOTE = 0x22;

/** A word of plain bytes, and the character of an escape after it. */
const STEP_BYTES = 8;
const HIGH_BITS = 0x80808080 | 0;

/** Moves past the string at the cursor, checking and copying it in one pass, a word at a time. */
export function appendString(cursor: JsonCursor, builder: StringBuilder): void {
  const quote = cursor.at;
  let { view, used: out } = builder;
  let room = builder.bytes.length;
  let bits = 0;
  for (let at = quote + 1; ; ) {
    if (out + STEP_BYTES > room) {
      room = builder.makeRoom(out + STEP_BYTES - builder.used).length;
      view = builder.view;
    }
    const word = cursor.wordAt(at);
    view.setInt32(out, word, true);
    bits |= word;
    const stops = stringStops(word);
    if (stops === 0) {
      at += 4;
      out += 4;
      continue;
    }
    const plain = bytesBefore(stops);
    const stop = byteOf(word, plain);
    at += plain;
    out += plain;
    if (stop === QUOTE) {
      cursor.at = at + 1;
      break;
    }
    const point = stop === BACKSLASH ? pointOfEscape(cursor.bytes, at) : -1;
    if (point < 0) refuseString(cursor);
    out = writeUtf8(builder.bytes, out, point);
    at += escapeLength(cursor.bytes, at, point);
  }
  // If the input has bad bytes somewhere, this throws where they are in this string.
  if ((bits & HIGH_BITS) !== 0 && !cursor.isUtf8)
    decodeUtf8(cursor.bytes, quote + 1, cursor.at - 1);
  builder.endValue(out - builder.used);
}

/** If the syntax is right, only a surrogate can be wrong. */
function refuseString(cursor: JsonCursor): never {
  const quote = cursor.at;
  cursor.skipString();
  throw halfOfPair(cursor.bytes.toString('utf8', quote + 1, cursor.at - 1));
}
