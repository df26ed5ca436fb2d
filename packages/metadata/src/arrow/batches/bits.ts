import { getBit, setBit } from '../layout.ts';

/** Copies `count` bits to where `target` has none set yet, a byte at a time where it can. */
export function copyBits(
  source: Uint8Array,
  from: number,
  target: Uint8Array,
  to: number,
  count: number,
): void {
  let done = 0;
  for (; done < count && (to + done) % 8 !== 0; done++) {
    if (getBit(source, from + done)) setBit(target, to + done);
  }
  const shift = (from + done) % 8;
  for (; done + 8 < count; done += 8) {
    const at = (from + done) >> 3;
    const pair = (source[at] as number) | ((source[at + 1] as number) << 8);
    target[(to + done) >> 3] = pair >> shift;
  }
  for (; done < count; done++) {
    if (getBit(source, from + done)) setBit(target, to + done);
  }
}
