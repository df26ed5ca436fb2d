import { fileFromBytes, readFooter } from '@lakekit/metadata/parquet';
import { describe, expect, it } from 'vitest';
import { inspectDataset, mergeDatasets, writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, failure, schema, useDisk } from './support.ts';

const disk = useDisk();
const evolve = true;

/** The types that the files give a column. Engines misread a dataset in which there are several. */
async function storedTypes(url, column) {
  const types = new Set();
  for (const key of await dataKeys(disk, url)) {
    const { metadata } = await readFooter(fileFromBytes(key, await disk.get(url + key)));
    types.add(metadata.getColumn(column)?.type);
  }
  return [...types];
}

it('takes decimals into a float column if each of them prints back the same', async () => {
  const url = disk.fresh();
  await writeDataset(url, [{ v: 0.5 }]);
  const types = { v: 'decimal128(30,20)' };
  await writeDataset(url, [{ v: '0.1' }, { v: '-0.00000015' }, { v: '0' }], { types });
  const long = writeDataset(url, [{ v: '0.10000000000000000001' }], { types });
  await expect(long).rejects.toMatchObject(failure('VALUE_INVALID', 'would become 0.1'));
  await expectRows(url, [{ v: 0.5 }, { v: 0.1 }, { v: -1.5e-7 }, { v: 0 }]);
});

describe('evolve', () => {
  it.each([
    ['int32', 1, 'int64', 2n ** 40n, [1n, 2n ** 40n], 'int64'],
    ['decimal128(3,1)', '10.5', 'decimal128(4,2)', '10.55', ['10.50', '10.55'], 'decimal128(4,2)'],
    ['int32', 10, 'decimal128(3,2)', '1.55', ['10.00', '1.55'], 'decimal128(12,2)'],
    ['null', null, 'int64', 7n, [null, 7n], 'int64'],
  ])(
    'takes a %s column of %s to a wider %s, in the old files too',
    async (from, first, to, second, values, type) => {
      const url = disk.fresh();
      await writeDataset(url, [{ p: 'a', v: first }], { types: { v: from }, partitionBy: ['p'] });
      const write = (options) =>
        writeDataset(url, [{ p: 'b', v: second }], { types: { v: to }, ...options });
      await expect(write({})).rejects.toThrow();
      await write({ evolve });
      await expectRows(
        url,
        values.map((v) => ({ v })),
        { columns: ['v'] },
      );
      expect(await storedTypes(url, 'v')).toEqual([type]);
    },
  );

  it('adds a field to a struct of plain objects, and keeps the types of the others', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ s: [{ n: 1, price: '1.50' }] }], {
      types: { s: 'list<struct<n:int32,price:decimal128(5,2)>>' },
    });
    await writeDataset(url, [{ s: [{ n: 2, price: '2.50', tag: 'new' }] }], { evolve });
    await writeDataset(url, [{ s: [{ n: 3 }] }], { evolve });
    await expectRows(url, [
      { s: [{ n: 1, price: '1.50', tag: null }] },
      { s: [{ n: 2, price: '2.50', tag: 'new' }] },
      { s: [{ n: 3, price: null, tag: null }] },
    ]);
    expect(await storedTypes(url, 's')).toHaveLength(1);
  });

  it('is advised for a value that a wider type would hold', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ v: 1 }], { types: { v: 'int16' } });
    const write = writeDataset(url, [{ v: 70_000 }], { types: { v: 'int32' } });
    await expect(write).rejects.toMatchObject(failure('VALUE_INVALID', 'make the column int32'));
  });

  it('widens in an upsert and in a merge', async () => {
    const [url, staging] = [disk.fresh(), disk.fresh()];
    await writeDataset(
      url,
      [
        { id: 1, v: 1 },
        { id: 2, v: 2 },
      ],
      { types: { id: 'int16', v: 'int16' }, maxRowsPerFile: 1 },
    );
    await writeDataset(url, [{ id: 1, v: 3 }], {
      types: { id: 'int32' },
      mode: 'upsert',
      key: ['id'],
      evolve,
    });
    await writeDataset(staging, [{ id: 3, v: 70_000 }], { types: { id: 'int32', v: 'int32' } });
    await mergeDatasets(staging, url, { evolve });
    await expectRows(url, [
      { id: 1, v: 3 },
      { id: 2, v: 2 },
      { id: 3, v: 70_000 },
    ]);
    expect([await storedTypes(url, 'id'), await storedTypes(url, 'v')]).toEqual([
      ['int32'],
      ['int32'],
    ]);
  });

  it('takes a file with only a header, first or later', async () => {
    const url = disk.fresh();
    const headerOnly = () => ({ metadata: schema({ id: 'null', v: 'null' }), batches: [] });
    await writeDataset(url, headerOnly(), { evolve });
    await writeDataset(url, [{ id: 1n, v: null }], { evolve });
    await writeDataset(url, headerOnly(), { evolve });
    await writeDataset(url, [{ id: 2n, v: true }], { evolve });
    await expectRows(url, [
      { id: 1n, v: null },
      { id: 2n, v: true },
    ]);
  });

  it('keeps a column that has held text as text', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ id: 1, v: null }]);
    await writeDataset(url, [{ id: 2, v: '2024-01-01' }]);
    const dated = writeDataset(url, [{ id: 3, v: '2024-01-02' }], {
      types: { v: 'date32' },
      evolve,
    });
    await expect(dated).rejects.toMatchObject(failure('SCHEMA_MISMATCH', 'alter'));
    expect((await inspectDataset(url)).metadata.getColumn('v').type).toBe('string');
  });
});
