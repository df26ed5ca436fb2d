import { parseType } from '@lakekit/metadata';
import { createBuilder } from '@lakekit/metadata/arrow';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CodeBook } from '../src/decode/code-book.ts';

it('a code book gives each distinct code one number, across columns', () => {
  const code = fc.string({ unit: fc.constantFrom('a', 'b', 'é'), maxLength: 9 });
  const property = fc.property(
    fc.array(fc.array(code, { maxLength: 60, size: 'max' })),
    (columns) => {
      const book = new CodeBook();
      for (const codes of columns) {
        const builder = createBuilder(parseType('string'));
        for (const each of codes) builder.append(each);
        const numbers = [...book.numbersOf(builder.finish())];
        expect(numbers.map((number) => book.codes[number])).toEqual(codes);
      }
      expect(book.codes).toEqual([...new Set(columns.flat())]);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 200 });
});
