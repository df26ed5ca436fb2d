import { batchFromRows } from '@lakekit/metadata/arrow';
import { columnsOf } from '@lakekit/metadata/internal/columns';
import { seededRandom } from '@lakekit/testkit';
import { expect, it } from 'vitest';
import { KeyTable } from '../src/rows/key-table.ts';
import { schema, times } from './support.ts';

it('numbers the keys of long batches as a Map does', () => {
  const metadata = schema({ a: 'string', b: 'string', n: 'int64', x: 'float64' });
  const random = seededRandom(1);
  const texts = [null, '', 'a', 'aa', 'a\0', 'aaaa', 'aaaaa', 'é'.repeat(40)];
  const rows = times(9000, () => ({
    a: random.pick(texts),
    b: random.pick(texts),
    n: random.below(9) ? BigInt(random.below(20)) << 32n : null,
    x: random.pick([null, 0, -0, Number.NaN, 0.5]),
  }));
  const columns = (start, end) => columnsOf(batchFromRows(metadata, rows).slice(start, end));
  const keys = rows.map(({ a, b, n, x }) => JSON.stringify([a, b, `${n}`, `${x}`]));
  const known = new Map([...new Set(keys.slice(3, 5000))].map((key, number) => [key, number]));
  const numbers = keys.map((key) => known.get(key) ?? -1);
  const table = new KeyTable(metadata.columns.map(({ dataType }) => dataType));

  expect([...table.add(columns(3, 5000))]).toEqual(numbers.slice(3, 5000));
  expect([...table.find(columns(5000, 9000))]).toEqual(numbers.slice(5000));

  const strangers = rows.filter((_, row) => numbers[row] === -1);
  expect(strangers.length).toBeGreaterThan(1024);
  expect(table.hasAny(columnsOf(batchFromRows(metadata, strangers)))).toBe(false);
  expect(table.hasAny(columnsOf(batchFromRows(metadata, [...strangers, rows[3]])))).toBe(true);

  const [added] = table.add(columnsOf(batchFromRows(metadata, strangers.slice(0, 1))));
  expect(table.find(columnsOf(batchFromRows(metadata, strangers)))[0]).toBe(added);
});
