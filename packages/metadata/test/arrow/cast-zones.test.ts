import { describe, expect, it } from 'vitest';
import { batchFromRows, castBatch, rowsFromTable } from '../../src/arrow/index.ts';
import { Metadata } from '../../src/index.ts';

const TIME = new Date('2027-01-01T10:00:00Z');
const schemaOf = (type) => Metadata.fromDict({ columns: [{ name: 'a', type }] });
const cast = (a, from, to) =>
  rowsFromTable(castBatch(batchFromRows(schemaOf(from), [{ a }]), schemaOf(to)));

describe('a cast of timestamps', () => {
  it.each([
    ['timestamp(ms)', 'timestamp(us, UTC)'],
    ['timestamp(ms, Etc/UTC)', 'timestamp(ms)'],
    ['timestamp(ms, Asia/Tokyo)', 'timestamp(ms, UTC)'],
  ])('goes from %s to %s', (from, to) => {
    expect(cast(TIME, from, to)).toEqual([{ a: TIME }]);
  });

  it.each([
    [TIME, 'timestamp(ms)', 'timestamp(ms, Asia/Tokyo)'],
    [TIME, 'timestamp(ms, +02:00)', 'timestamp(us)'],
    [[{ at: TIME }], 'list<struct<at:timestamp(ms, +02:00)>>', 'list<struct<at:timestamp(ms)>>'],
  ])('does not change the hours of %o from %s to %s', (value, from, to) => {
    expect(() => cast(value, from, to)).toThrow('would show other hours');
    expect(cast(null, from, to)).toEqual([{ a: null }]);
  });
});
