import { ValueError } from './value-error.ts';

const NUMBER = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

/** The digits of a number times 10^scale, if that is whole and has at most `precision` digits. */
export function parseScaled(text: string, precision: number, scale: number, type: string): bigint {
  const [, sign, whole = '', fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (whole === '' && fraction === '') throw new ValueError(text, `is not a number, for ${type}`);
  const digits = (whole + fraction).replace(/^0+/, '');
  let length = digits.length;
  while (length > 0 && digits[length - 1] === '0') length--;
  if (length === 0) return 0n;
  const zeros = digits.length - length + Number(exponent) - fraction.length + scale;
  if (zeros < 0) throw new ValueError(text, `has more decimals than ${type} holds`);
  if (length + zeros > precision) throw new ValueError(text, `is out of range for ${type}`);
  return BigInt(sign + digits.slice(0, length) + '0'.repeat(zeros));
}

/** `formatScaled(-5n, 2)` is `-0.05`. */
export function formatScaled(unscaled: bigint | number, scale: number): string {
  const text = String(unscaled);
  if (scale === 0) return text;
  const sign = unscaled < 0 ? '-' : '';
  const digits = text.slice(sign.length).padStart(scale + 1, '0');
  return `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
