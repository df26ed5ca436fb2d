import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseJsonPath, printJsonPath } from '../src/model/jsonpaths.ts';
import { CsvRecords, fieldTexts } from '../src/read/csv-records.ts';

const SETTINGS = { seed: 5, numRuns: 500 };
const textOf = (characters, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength });

it('reads CSV back as it was written, with its line numbers, wherever the chunks are cut', () => {
  const table = fc.array(fc.array(textOf('a ,"\n\ré\\'), { minLength: 2, maxLength: 4 }), {
    maxLength: 6,
  });
  const property = fc.property(
    table,
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
    fc.integer({ min: 1, max: 9 }),
    (rows, end, hasMark, step) => {
      const quote = (field) =>
        /^"|[,\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
      const lines = rows.map((row) => row.map(quote).join(','));
      const bytes = Buffer.from((hasMark ? '\uFEFF' : '') + lines.join(end));
      const read = [];
      const records = new CsvRecords('f', { delimiter: ',', quote: '"' }, (record) =>
        read.push([record.line, fieldTexts(record)]),
      );
      for (let at = 0; at < bytes.length; at += step) records.push(bytes.subarray(at, at + step));
      records.end();
      const lineOf = (index) =>
        lines.slice(0, index).reduce((sum, line) => sum + line.split('\n').length, 1);
      expect(read).toEqual(rows.map((row, index) => [lineOf(index), row]));
    },
  );
  fc.assert(property, SETTINGS);
});

it('reads a JSON path back as it was printed', () => {
  const path = fc.array(fc.oneof(fc.nat(99), textOf(`aB.'"[]\\ é`, 1)), { minLength: 1 });
  fc.assert(
    fc.property(path, (steps) => void expect(parseJsonPath(printJsonPath(steps))).toEqual(steps)),
    SETTINGS,
  );
});

it.each(['$', 'a.b', '$..a', '$.*', '$[*]', "$['a'", '$[?(@.a)]', '$[-1]'])(
  'refuses the path %s, as Redshift does',
  (text) => {
    expect(parseJsonPath(text)).toBeUndefined();
  },
);
