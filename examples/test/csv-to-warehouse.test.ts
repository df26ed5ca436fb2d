import { fileURLToPath } from 'node:url';
import { commandOf, outputOf } from '@lakekit/testkit';
import { usePostgres, useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const postgres = await usePostgres();
const tempDir = useTempDir();

const HISTORY = `select sku, product, price::text, (valid_from at time zone 'UTC')::date::text as since,
  is_current::text from prices order by sku, valid_from`;

describe('a messy CSV', () => {
  it('gets a price history in PostgreSQL, and a star schema by way of Parquet', async () => {
    const folder = tempDir();
    const env = { DATABASE_URL: postgres?.url };
    const load = (month, day) =>
      outputOf(
        here('../dist/csv-to-warehouse.js'),
        [here(`../data/stock-${month}.csv`), day, folder],
        { env },
      );

    await load('january', '2024-01-31');
    const report = await load('february', '2024-02-29');
    expect(report).toBe(
      '2024-01-31: the stock was worth 17106.00\n2024-02-29: the stock was worth 13273.00\n',
    );
    expect(await load('february', '2024-02-29')).toBe(report);

    const db = postgres?.url ?? `${folder}/database`;
    const history = await outputOf(commandOf('pg-ingest'), [
      'query',
      HISTORY,
      '--db',
      db,
      '--json',
    ]);
    expect(JSON.parse(history).map(Object.values)).toEqual([
      ['00101', 'Monitor 27"', '1249.00', '2024-01-31', 'false'],
      ['00101', 'Monitor 27"', '1199.00', '2024-02-29', 'true'],
      ['00102', 'Cable; 2 m', '4.95', '2024-01-31', 'true'],
      ['00103', 'Café mug', '7.50', '2024-01-31', 'true'],
      ['00104', 'Desk lamp', '32.00', '2024-02-29', 'true'],
    ]);
  });
});
