const [TRUE, FALSE] = [Buffer.from('true'), Buffer.from('false')];

/** `true` or `false`, in any case. */
export function isBooleanWord(bytes: Uint8Array, start: number, end: number): boolean {
  const word = end - start === TRUE.length ? TRUE : FALSE;
  if (end - start !== word.length) return false;
  for (let at = 0; at < word.length; at++) {
    if (((bytes[start + at] as number) | 0x20) !== word[at]) return false;
  }
  return true;
}
