import { describe, expect, it } from 'vitest';
import { alterDataset, inspectDataset, writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, failure, folders, useDisk } from './support.ts';

const disk = useDisk();
const ROWS = [
  { id: 1, zip: '0123', n: '7', price: 1.5, year: '2024' },
  { id: 2, zip: '4567', n: null, price: 2.25, year: '2025' },
];

async function dataset(options = {}) {
  const url = disk.fresh();
  await writeDataset(url, ROWS, { key: ['id'], partitionBy: ['year'], ...options });
  return url;
}

describe('alterDataset', () => {
  it('renames, retypes and drops in one commit, keys and partitions too', async () => {
    const url = await dataset();
    const { metadata } = await alterDataset(url, {
      rename: { id: 'order_id', year: 'y' },
      types: { id: 'string', n: 'int32', price: 'decimal128(5,2)', y: 'int32' },
      drop: ['zip'],
    });
    expect([metadata.primaryKey, metadata.partitions]).toEqual([['order_id'], ['y']]);
    expect(await folders(disk, url)).toEqual(['y=2024', 'y=2025']);
    await expectRows(url, [
      { order_id: '1', n: 7, price: '1.50', y: 2024 },
      { order_id: '2', n: null, price: '2.25', y: 2025 },
    ]);
    await expect(writeDataset(url, [{ order_id: '1', y: 2024 }])).rejects.toMatchObject(
      failure('KEY_EXISTS'),
    );
  });

  it('gives no column the name of the flag that deletedWhen tests', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ id: 1, grade: 'D', op: 'I' }], {
      key: ['id'],
      deletedWhen: 'op = D',
    });
    await expect(alterDataset(url, { rename: { grade: 'op' } })).rejects.toMatchObject(
      failure('SCHEMA_MISMATCH', 'deletedWhen'),
    );
    await expectRows(url, [{ id: 1, grade: 'D' }]);
  });

  it('swaps two names', async () => {
    const url = await dataset();
    await alterDataset(url, { rename: { zip: 'n', n: 'zip' } });
    await expectRows(
      url,
      ROWS.map((row) => ({ ...row, zip: row.n, n: row.zip })),
    );
  });

  it.each([
    [{ types: { price: 'int32' } }, 'SCHEMA_MISMATCH', '1.5'],
    [{ types: { price: 'decimal128(5,1)' } }, 'SCHEMA_MISMATCH', '2.25'],
    [{ types: { zip: 'int32' } }, 'SCHEMA_MISMATCH', '0123'],
    [{ rename: { zip: 'Price' } }, 'SCHEMA_MISMATCH', 'price'],
    [{ rename: { zap: 'z' } }, 'COLUMN_NOT_FOUND', 'zip'],
    [{ drop: ['id'] }, 'KEY_INVALID', 'id'],
    [{ drop: ['zip'], rename: { zip: 'z' } }, 'OPTION_INVALID', 'zip'],
    [{}, 'OPTION_INVALID', 'rename'],
  ])('changes nothing for %j', async (options, code, text) => {
    const url = await dataset();
    const before = await dataKeys(disk, url);
    await expect(alterDataset(url, options)).rejects.toMatchObject(failure(code, text));
    expect(await dataKeys(disk, url)).toEqual(before);
  });

  it('rewrites nothing in a dry run, or when the type is there already', async () => {
    const url = await dataset();
    const before = await dataKeys(disk, url);
    expect((await alterDataset(url, { drop: ['zip'], dryRun: true })).removedFiles).toHaveLength(2);
    await alterDataset(url, { types: { zip: 'string' } });
    expect(await dataKeys(disk, url)).toEqual(before);
  });

  it('takes remembered columns and derived partitions along', async () => {
    const url = disk.fresh();
    const ts = new Date('2024-04-30T09:00Z');
    const feed = {
      key: ['id'],
      orderBy: 'ts',
      deletedWhen: 'gone = true',
      partitionBy: ['month(ts)'],
    };
    await writeDataset(url, [
      { id: 1, ts, gone: false },
      { id: 2, ts, gone: false },
    ]);
    await writeDataset(
      url,
      [
        { id: 1, ts, gone: false },
        { id: 2, ts, gone: false },
      ],
      { ...feed, mode: 'overwrite' },
    );
    await alterDataset(url, { rename: { ts: 'at', gone: 'deleted' } });
    await writeDataset(
      url,
      [
        { id: 1, at: new Date(0), deleted: false },
        { id: 2, at: ts, deleted: true },
      ],
      { mode: 'upsert' },
    );
    await expectRows(url, [{ id: 1, at: ts, deleted: false, ts_month: '2024-04' }]);
    for (const column of ['at', 'ts_month']) {
      await expect(alterDataset(url, { drop: [column] })).rejects.toThrow(column);
    }
    expect((await inspectDataset(url)).metadata.partitions).toEqual(['ts_month']);
  });
});
