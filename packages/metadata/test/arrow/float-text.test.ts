import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readLongFraction } from '../../src/arrow/build/long-fraction.ts';
import { createBuilder } from '../../src/arrow/index.ts';
import { parseType } from '../../src/index.ts';

const SETTINGS = { seed: 1, numRuns: 5000 };

function fromBytes(text) {
  const builder = createBuilder(parseType('float64'));
  builder.appendUtf8(Buffer.from(`1${text}1`), 1, text.length + 1);
  return builder.finish().values[0];
}

function withPoint(digits, decimals) {
  const padded = String(digits).padStart(decimals + 1, '0');
  return `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

describe('a float that is read from bytes', () => {
  it('is the nearest double, however many digits it has', () => {
    const digits = fc.oneof(
      ...[10n ** 16n, 10n ** 18n, 10n ** 21n].map((max) => fc.bigInt(0n, max)),
    );
    const check = (sign, number, decimals) => {
      const text = sign + withPoint(number, decimals);
      expect(fromBytes(text)).toBe(Number(text));
    };
    const decimals = fc.integer({ min: 1, max: 24 });
    fc.assert(fc.property(fc.constantFrom('', '-'), digits, decimals, check), SETTINGS);
  });

  it('is rounded to even halfway between two doubles, and to the nearer just beside that', () => {
    const check = (whole, fraction) => {
      const text = `${whole}.${fraction}`;
      expect(fromBytes(text)).toBe(Number(text));
    };
    const fractions = fc.constantFrom('24', '25', '26', '49', '5', '51', '75');
    fc.assert(fc.property(fc.bigInt(2n ** 51n, 2n ** 53n), fractions, check), SETTINGS);
  });

  it('needs no full parse for what programs print', () => {
    const text = Buffer.from('-0.07572931493632495');
    expect(readLongFraction(text, 0, text.length)).toBe(-0.07572931493632495);
  });

  it.each(['0.1234567890.1234567', '0.1234567890123456x', '--0.1234567890123456'])(
    'is refused if it is %s',
    (text) => {
      expect(() => fromBytes(text)).toThrow('is not a number');
    },
  );
});
