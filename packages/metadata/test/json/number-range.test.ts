import fc from 'fast-check';
import { expect, it } from 'vitest';
import { emptyRange, isPlainlyWithin, widenRange } from '../../src/json/number-range.ts';

const number = fc.oneof(
  fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?$/, { size: 'max' }),
  fc.double({ min: -1e3, max: 1e3, noNaN: true }).map(String),
  fc.bigInt({ min: 2n ** 53n - 3n, max: 2n ** 53n + 3n }).map(String),
  fc.bigInt({ min: 2n ** 63n - 3n, max: 2n ** 63n + 3n }).map(String),
);

it('passes over a number only if it would not widen the range', () => {
  const property = fc.property(fc.array(number, { maxLength: 6 }), (texts) => {
    let range = emptyRange();
    for (const text of texts) {
      const wider = widenRange(range, text);
      if (isPlainlyWithin(range, Buffer.from(text), 0, text.length)) expect(wider).toBe(range);
      range = wider;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
