import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkWarehouse, loadWarehouse, queryWarehouse } from '@lakekit/redshift-dwh';
import { compactDataset, scanDataset, writeDataset } from '@lakekit/s3-dataset';
import { usePostgres, useTempDir } from '@lakekit/testkit/vitest';
import { expect, it } from 'vitest';

const tempDir = useTempDir();
const db = (await usePostgres())?.url ?? tempDir();
const inOrders = (path) => fileURLToPath(new URL(`../orders/${path}`, import.meta.url));
const model = inOrders('model.yaml');
const analysis = async (name, options) =>
  (await queryWarehouse(model, name, { db, ...options })).rows;

it('builds the orders star from CSV and Parquet', async () => {
  const { tables, lookups } = await loadWarehouse(model, { db });
  expect(tables.map(({ name, rows }) => `${name} ${rows}`)).toEqual([
    'customer 3',
    'product 4',
    'calendar 2',
    'sales 5',
  ]);
  expect(lookups.map(({ unmatched }) => unmatched)).toEqual([0, 1]);
  expect(await analysis('revenue_by_segment')).toEqual([
    ['retail', '38.99'],
    ['wholesale', '152.00'],
  ]);
  expect(await analysis('revenue_by_category')).toEqual([
    ['Tea', '149.00'],
    ['Kitchen', '29.99'],
    ['Unknown', '12.00'],
  ]);
  expect((await checkWarehouse(model, { db })).passed).toBe(true);
});

it('follows a dataset through an append, a compaction and an upsert', async () => {
  const url = join(tempDir(), 'order_lines');
  const options = { schema: 'mirrored' };
  const changes = async () => {
    const { tables } = await loadWarehouse(model, {
      db,
      ...options,
      sources: { order_lines: url },
    });
    const { inserted, deleted } = tables.at(-1);
    return { inserted, deleted };
  };
  const original = await scanDataset(inOrders('data/order_lines'), {
    types: { order_date: 'date32' },
  });
  await writeDataset(url, original, { partitionBy: ['order_date'] });
  expect(await changes()).toEqual({ inserted: 5, deleted: 0 });

  const line = {
    order_id: 103n,
    line: 1,
    customer_id: 1,
    sku: 'K-1',
    quantity: 1,
    unit_price: '1.01',
    order_date: '2024-03-01',
  };
  await writeDataset(url, [line], { mode: 'append' });
  expect(await changes()).toEqual({ inserted: 1, deleted: 0 });
  await compactDataset(url);
  expect(await changes()).toEqual({ inserted: 0, deleted: 0 });
  await writeDataset(url, [{ ...line, quantity: 2 }], {
    mode: 'upsert',
    key: ['order_id', 'line'],
  });
  expect(await changes()).toEqual({ inserted: 1, deleted: 1 });
  expect((await analysis('revenue_by_segment', options))[0]).toEqual(['retail', '41.01']);
});
