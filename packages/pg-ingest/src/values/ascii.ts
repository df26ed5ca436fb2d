export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const DOUBLE_QUOTE = 0x22;
export const APOSTROPHE = 0x27;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const DOT = 0x2e;
export const SLASH = 0x2f;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;

/** For each byte, what it stands for after a backslash, in COPY text and mysqldump. */
export const UNESCAPED = Uint8Array.from({ length: 256 }, (_, byte) => byte);
for (const [letter, byte] of Object.entries({ 0: 0, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 })) {
  UNESCAPED[letter.charCodeAt(0)] = byte;
}

/** A load may have thousands of files, each with its parser. */
const byteSets = new Map<string, Uint8Array>();

/** For each byte, 1 if it is a member. */
export function byteSet(members: readonly number[]): Uint8Array {
  const key = members.join();
  const set =
    byteSets.get(key) ?? new Uint8Array(256).map((_, byte) => Number(members.includes(byte)));
  byteSets.set(key, set);
  return set;
}
