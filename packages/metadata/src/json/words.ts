// Tests on four bytes at once, read as one 32-bit word with the first byte lowest. A test marks a
// byte by its top bit. Carries may spoil the marks after the first, so only that one counts.

/** Marks a quote, a backslash or a control character: taking 1 or 0x20 from it borrows. */
export function stringStops(word: number): number {
  const quotes = ((word ^ 0x22222222) - 0x01010101) | 0;
  const backslashes = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
  return (quotes | backslashes | (word - 0x20202020)) & ~word & (0x80808080 | 0);
}

/** From 0 to 4. */
export function bytesBefore(marks: number): number {
  return (32 - Math.clz32(~marks & (marks - 1))) >> 3;
}

export function byteOf(word: number, index: number): number {
  return (word >> (index * 8)) & 0xff;
}

/** The word of the fewer than four bytes from `at` to the end, filled up with 0. */
export function lastWord(bytes: Uint8Array, at: number): number {
  let word = 0;
  for (let index = bytes.length - 1; index >= at; index--) {
    word = (word << 8) | (bytes[index] as number);
  }
  return word;
}
