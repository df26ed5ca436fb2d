import { ValueError } from './value-error.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function decodeUtf8(bytes: Uint8Array, start: number, end: number): string {
  if (bytes instanceof Buffer) {
    // Faster than a decoder, but it puts this character in the place of what is not valid.
    const text = bytes.toString('utf8', start, end);
    if (!text.includes('\uFFFD')) return text;
  }
  const part = bytes.subarray(start, end);
  try {
    return utf8.decode(part);
  } catch {
    const remedy = 'Save the input as UTF-8.';
    throw new ValueError(Buffer.from(part).toString(), 'is not valid UTF-8', remedy);
  }
}
