// Takes a stock count, as a spreadsheet saved it, two ways: into PostgreSQL with the history of
// each price, and through Parquet into a star schema. Without DATABASE_URL the database is embedded.
//   node examples/dist/csv-to-warehouse.js examples/data/stock-january.csv 2024-01-31 /tmp/stock
import { ingest, scanFile } from '@lakekit/pg-ingest';
import { defineWarehouse, loadWarehouse, queryWarehouse } from '@lakekit/redshift-dwh';
import { writeDataset } from '@lakekit/s3-dataset';

const [file, asOf, folder] = process.argv.slice(2);
if (!file || !asOf || !folder) throw new Error('Usage: csv-to-warehouse.js FILE DATE FOLDER');
const db = process.env.DATABASE_URL ?? `${folder}/database`;
const types = { price: 'decimal128(10,2)' };

const prices = { table: 'prices', key: ['sku'], columns: ['sku', 'product', 'price'] };
await ingest(file, { ...prices, db, types, onChange: 'history', asOf });

const location = `${folder}/counts/`;
const { metadata } = await writeDataset(location, scanFile(file, { types }), {
  mode: 'overwrite_partitions',
  partitionBy: ['counted_on'],
});

const model = defineWarehouse({
  name: 'stock',
  schema: 'star',
  sources: { counts: { metadata, location, format: 'parquet', mode: 'mirror' } },
  dimensions: {
    products: {
      source: 'counts',
      key: ['sku'],
      columns: { sku: 'sku', name: 'product' },
      rule: { latest: 'counted_on' },
    },
  },
  facts: {
    stock: {
      source: 'counts',
      grain: ['sku', 'day'],
      columns: { sku: { from: 'sku', references: 'products' }, day: 'counted_on' },
      measures: { worth: { sql: 'price * in_stock', type: 'decimal128(14,2)' } },
    },
  },
});
await loadWarehouse(model, { db });

const query = 'select day, sum(worth) from star.stock group by day order by day';
const { rows } = await queryWarehouse(model, query, { db });
for (const [day, worth] of rows) console.log(`${day}: the stock was worth ${worth}`);
