import { expect, it } from 'vitest';
import { parseType, printType } from '../src/index.ts';

it('takes a decimal without a scale inside a nested type only', () => {
  expect(printType(parseType('list<decimal128(12)>'))).toBe('list<decimal128(12,0)>');
  expect(() => parseType('decimal128(12)')).toThrow('expected ","');
});
