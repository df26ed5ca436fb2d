import { join } from 'node:path';
import { useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { entitySetToParquet, scanEntitySet } from '../src/index.ts';
import { numberedSet, QUICK, readParquet, rowsAt, spoil, useVendor } from './support.ts';

const tempDir = useTempDir();

async function useItems(change = (_rows) => {}) {
  const Items = numberedSet(400);
  change(Items.rows);
  const service = await useVendor('webApi', { Items }, { pageSize: 10 });
  return { service, rows: Items.rows, url: `${service.root}/Items` };
}

describe.each([false, true])('small pages (two passes: %s)', (twoPass) => {
  it('share batches, and the first comes by itself', async () => {
    const { url } = await useItems();
    const sizes = [];
    for await (const batch of (await scanEntitySet(url, { twoPass })).batches) {
      sizes.push(batch.numRows);
    }
    expect([sizes[0], sizes.reduce((sum, size) => sum + size)]).toEqual([10, 400]);
    expect(sizes.length).toBeLessThan(10);
  });

  it('keep their order beside large ones, and one that is cut short is fetched again', async () => {
    const { service, rows, url } = await useItems((rows) => {
      rows[215].name = 'medium'.repeat(30_000);
      rows[305].name = 'large'.repeat(500_000);
    });
    const out = join(tempDir(), 'out.parquet');
    spoil(service, /skip=250/, { fault: 'short' }, 1);
    await entitySetToParquet(url, { out, twoPass, ...QUICK });
    expect((await readParquet(out)).rows).toEqual(rows);
    expect(await rowsAt(url, { twoPass })).toEqual(rows);
  });

  it.each([
    [253, /row 4 of \S+skip=250 and in row 3 of \S+skip=270/],
    ['x', /skip=270, row 3/],
  ])('are named in the error for the id %j', async (id, message) => {
    const { url } = await useItems((rows) => Object.assign(rows[272], { id }));
    await expect(rowsAt(url, { twoPass })).rejects.toThrow(message);
  });

  it('may not repeat a key of the pages that an earlier run saved', async () => {
    const { service, url } = await useItems((rows) => Object.assign(rows[399], { id: 253 }));
    const options = { out: join(tempDir(), 'out.parquet'), twoPass, ...QUICK };
    spoil(service, /skip=300/, { status: 500 });
    await expect(entitySetToParquet(url, options)).rejects.toThrow('500');
    service.intercept();
    await expect(entitySetToParquet(url, options)).rejects.toThrow('A key comes twice');
  });
});
