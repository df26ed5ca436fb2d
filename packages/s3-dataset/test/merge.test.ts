import { describe, expect, it } from 'vitest';
import {
  compactDataset,
  deleteDataset,
  inspectDataset,
  mergeDatasets,
  writeDataset,
} from '../src/index.ts';
import { dataKeys, expectRows, failure, folders, parquetOf, times, useDisk } from './support.ts';

const disk = useDisk();
const BY_P = { partitionBy: ['p'] };

async function datasetOf(rows, options: object = BY_P) {
  const url = disk.fresh();
  await writeDataset(url, rows, options);
  return url;
}

describe('a merge', () => {
  const OLD = [
    { id: 1, p: 'a' },
    { id: 2, p: 'b' },
  ];
  const NEW = [
    { id: 2, p: 'a' },
    { id: 3, p: 'c' },
  ];

  it('copies files byte for byte, and leaves the source', async () => {
    const [source, target] = [await datasetOf(NEW), await datasetOf(OLD)];
    const report = await mergeDatasets(source, target);
    expect(report.copiedFiles).toBe(2);
    expect(await disk.get(report.files[0].url)).toEqual(
      await disk.get(source + (await dataKeys(disk, source))[0]),
    );
    await expectRows(source, NEW);
  });

  it('copies in an upsert too, but for the files with a key that comes again', async () => {
    const [source, target] = [
      await datasetOf([...NEW, { id: 4, p: 'c' }]),
      await datasetOf(OLD, { ...BY_P, key: ['id'] }),
    ];
    await writeDataset(source, [{ id: 3, p: 'd' }]);
    const report = await mergeDatasets(source, target, { mode: 'upsert' });
    expect(report.copiedFiles).toBe(2);
    await expectRows(target, [OLD[0], NEW[0], { id: 4, p: 'c' }, { id: 3, p: 'd' }]);
  });

  it("rewrites files into the target's types and partitions", async () => {
    const target = await datasetOf(OLD, { ...BY_P, types: { id: 'int32' } });
    for (const options of [BY_P, { types: { id: 'int32' } }]) {
      const report = await mergeDatasets(await datasetOf(NEW, options), target);
      expect(report.copiedFiles).toBe(0);
    }
    await expectRows(target, [...OLD, ...NEW, ...NEW]);
    expect((await inspectDataset(target)).metadata.getColumn('id').type).toBe('int32');
  });

  it('checks schemas', async () => {
    const target = await datasetOf(OLD, { ...BY_P, types: { id: 'int32' } });
    const wider = await datasetOf([{ id: 5, p: 'a', note: 'x' }]);
    for (const source of [
      wider,
      await datasetOf([{ id: 'x', p: 'a' }]),
      await datasetOf([{ id: 0.5, p: 'a' }]),
    ]) {
      await expect(mergeDatasets(source, target)).rejects.toMatchObject(failure('SCHEMA_MISMATCH'));
    }
    await expectRows(target, OLD);
    await mergeDatasets(wider, target, { evolve: true });
    await expectRows(target, [{ note: 'x' }], { columns: ['note'], where: 'id = 5' });
  });

  it("keeps the target's key and partition types when it replaces every file with another program's", async () => {
    const target = await datasetOf([{ id: 1, p: 7 }], {
      ...BY_P,
      key: ['id'],
      types: { p: 'int32' },
    });
    const source = disk.fresh();
    for (const [id, p] of ['07', '8'].entries())
      await disk.put(`${source}p=${p}/0.parquet`, await parquetOf({ id: 'float64' }, [{ id }]));
    await disk.put(`${source}p=8/.0.parquet.crc`, 'a checksum');
    const report = await mergeDatasets(source, target, { mode: 'overwrite_partitions' });
    expect(report.copiedFiles).toBe(1);
    expect((await inspectDataset(target)).metadata.toDict()).toEqual(report.metadata.toDict());
    expect(await folders(disk, target)).toEqual(['p=7', 'p=8']);
    await expectRows(target, [
      { id: 0, p: 7 },
      { id: 1, p: 8 },
    ]);
  });

  it('takes one file as its source', async () => {
    const [file, target] = [`${disk.fresh()}new.parquet`, await datasetOf(OLD)];
    await disk.put(file, await parquetOf({ p: 'string', id: 'float64' }, NEW));
    await mergeDatasets(file, target);
    await expectRows(target, [...OLD, ...NEW]);
  });
});

describe('upkeep', () => {
  const ROWS = times(12, (id) => ({ id, p: ['a', 'b', 'c'][id % 3] }));
  async function fragmented() {
    return datasetOf(ROWS, { ...BY_P, maxRowsPerFile: 1 });
  }

  it('compacts the partitions asked for, then the rest, and then finds nothing to do', async () => {
    const url = await fragmented();
    expect((await compactDataset(url, { where: { p: 'a' } })).removedFiles).toHaveLength(4);
    expect((await compactDataset(url)).removedFiles).toHaveLength(8);
    expect(await compactDataset(url)).toMatchObject({ files: [], removedFiles: [] });
    expect(await dataKeys(disk, url)).toHaveLength(3);
    await expectRows(url, ROWS);
    await expect(compactDataset(disk.fresh())).rejects.toMatchObject(failure('DATASET_NOT_FOUND'));
  });

  it('inspects', async () => {
    const url = await fragmented();
    const report = await inspectDataset(url);
    const bytes = Object.values(await disk.sizes(url)).reduce((sum, size) => sum + size);
    expect(report).toMatchObject({
      rows: 12,
      bytes,
      pendingWrites: [],
      metadata: { partitions: ['p'], tableLocation: url },
    });
    expect(report.files).toHaveLength(12);
    expect(report.partitions[1]).toEqual({ values: { p: 'b' }, location: `${url}p=b/` });
    expect(report.partitionSizes).toMatchObject(times(3, () => ({ files: 4, rows: 4 })));
  });

  it('deletes by partition, and not by any other column', async () => {
    const url = await fragmented();
    await expect(deleteDataset(url, { where: 'p = a and id = 0' })).rejects.toMatchObject(
      failure('OPTION_INVALID', '"id"'),
    );
    const report = await deleteDataset(url, { where: 'p < c' });
    expect(report.allPartitions).toEqual([{ values: { p: 'c' }, location: `${url}p=c/` }]);
    await expectRows(
      url,
      ROWS.filter(({ p }) => p === 'c'),
    );
  });
});
