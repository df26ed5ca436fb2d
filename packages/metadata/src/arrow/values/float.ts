import { ValueError } from './value-error.ts';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$/;
const LONG_INTEGER = /^[+-]?\d{16,20}$/;
const INFINITY = /^[+-]?inf(inity)?$/i;

export function parseFloatText(text: string, type: string): number {
  if (!NUMBER.test(text)) return parseFloatWord(text, type);
  const value = Number(text);
  const underflows = value === 0 && /^[^eE]*[1-9]/.test(text);
  if (!Number.isFinite(value) || underflows) {
    throw new ValueError(text, `is out of range for ${type}`);
  }
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && losesDigits(text, value)) {
    throw new ValueError(text, `has more digits than ${type} holds`);
  }
  return value;
}

function parseFloatWord(text: string, type: string): number {
  if (INFINITY.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (text.toLowerCase() === 'nan') return Number.NaN;
  throw new ValueError(text, `is not a number, for ${type}`);
}

/** Whether this is an integer, such as an id, that is neither the double nor a way to print it. */
function losesDigits(text: string, value: number): boolean {
  if (!LONG_INTEGER.test(text)) return false;
  return BigInt(text) !== BigInt(value) && BigInt(text) !== BigInt(String(value));
}

/** The shortest text that reads back as this float: `0.1` for a float32, not `0.10000000149`. */
export function formatFloat(value: number, bits: 16 | 32 | 64): string {
  if (Object.is(value, -0)) return '-0';
  if (bits === 64 || !Number.isFinite(value) || Number.isSafeInteger(value)) return String(value);
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

// Node 20 has no Float16Array, and apache-arrow's own conversion is wrong for subnormal numbers.
export function float16FromBits(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : Number.NaN;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  return sign * (1024 + fraction) * 2 ** (exponent - 25);
}

export function float16ToBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size >= 65520) return sign | 0x7c00;
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  const steps = size * 2 ** (10 - exponent);
  const nearestEven = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return sign | (((exponent + 14) << 10) + nearestEven);
}
