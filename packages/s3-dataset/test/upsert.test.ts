import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeDatasets, writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, failure, times, useDisk } from './support.ts';

const disk = useDisk();
const mode = 'upsert';
const row = (id, p, value = 'old') => ({ id, p, value });

describe('an upsert', () => {
  const OLD = [row(1, 'a'), row(2, 'a'), row(3, 'b'), row(4, 'c')];
  async function dataset() {
    const url = disk.fresh();
    await writeDataset(url, OLD, { partitionBy: ['p'], key: ['id'] });
    return url;
  }

  it('replaces by key, lets the last row win, moves a key, and rewrites only the files with those keys', async () => {
    const url = await dataset();
    const untouched = (await dataKeys(disk, url)).at(-1);
    const input = [
      row(1, 'x', 'first'),
      row(3, 'd', 'moved'),
      row(5, 'c', 'new'),
      row(1, 'a', 'last'),
    ];
    const report = await writeDataset(url, input, { mode });
    await expectRows(url, [...input.slice(1), row(2, 'a'), row(4, 'c')]);
    expect(report.rows).toBe(3);
    expect(report.removedFiles).toHaveLength(2);
    expect(report.allPartitions.map(({ values }) => values.p)).toEqual(['a', 'c', 'd']);
    expect(await dataKeys(disk, url)).toContain(untouched);
  });

  it('gives the same rows when it is run again', async () => {
    const url = disk.fresh();
    for (let run = 0; run < 2; run++) await writeDataset(url, OLD, { mode, key: ['id'] });
    await expectRows(url, OLD);
  });

  it('refuses a null key by its row, and a missing or nested key', async () => {
    const url = await dataset();
    const refused = (job, text) => expect(job).rejects.toMatchObject(failure('KEY_INVALID', text));
    await refused(writeDataset(url, [row(1, 'a', 'new'), row(null, 'a')], { mode }), 'Row 2');
    await refused(writeDataset(url, [{ p: 'a' }], { mode }), 'lacks the key column "id"');
    await refused(writeDataset(disk.fresh(), OLD, { mode }), 'needs the columns');
    await refused(writeDataset(disk.fresh(), [{ id: [1] }], { mode, key: ['id'] }), 'nested');
    await expectRows(url, OLD);
  });

  it.each([
    ['int64', 2n ** 53n, 2n ** 53n + 1n],
    ['int8', -1, 1],
    ['float64', Number.NaN, 0],
    ['bool', true, false],
    ['string', '\uffff', '😀'],
    ['string', 'a', 'a\0'],
    ['binary', Uint8Array.of(1), Uint8Array.of(1, 0)],
    ['decimal128(30,2)', '-1.00', '184467440737095515.16'],
    ['timestamp(ms, UTC)', new Date(0), new Date(1)],
  ])('tells close keys of the type %s apart', async (type, first, second) => {
    const url = disk.fresh();
    await writeDataset(url, [row(first, 'a'), row(second, 'a')], {
      types: { id: type },
      key: ['id'],
    });
    await writeDataset(url, [row(first, 'a', 'new')], { mode });
    await expectRows(url, [row(first, 'a', 'new'), row(second, 'a')]);
  });

  it('finds thousands of keys among more, and leaves the files outside their range', async () => {
    const url = disk.fresh();
    await writeDataset(
      url,
      times(9000, (id) => row(id, 'a')),
      { maxRowsPerFile: 1000 },
    );
    const input = times(2000, (n) => row(3000 + n * 2, 'a', 'new'));
    const report = await writeDataset(url, input, { mode, key: ['id'] });
    expect(report.removedFiles).toHaveLength(4);
    await expectRows(
      url,
      times(9000, (id) => row(id, 'a', id >= 3000 && id < 7000 && id % 2 === 0 ? 'new' : 'old')),
    );
  });

  it.each(['a write', 'a merge'])('as %s agrees with a map of the keys', async (way) => {
    const text = fc.constantFrom('', 'a', 'ab', 'b');
    const rows = fc.array(fc.record({ x: text, y: text, p: text, value: fc.nat() }), {
      minLength: 1,
      maxLength: 12,
    });
    const keys = fc.constantFrom(['x'], ['x', 'y'], ['p', 'x']);
    const property = fc.asyncProperty(
      fc.array(rows, { minLength: 2, maxLength: 3 }),
      keys,
      async (inputs, key) => {
        const url = disk.fresh();
        const options = { mode, key, partitionBy: ['p'] } as const;
        for (const input of inputs) {
          const source = disk.fresh();
          if (way === 'a write') await writeDataset(url, input, options);
          else
            await writeDataset(source, input, { maxRowsPerFile: 4 }).then(() =>
              mergeDatasets(source, url, options),
            );
        }
        const latest = new Map(
          inputs.flat().map((each) => [JSON.stringify(key.map((name) => each[name])), { ...each }]),
        );
        await expectRows(url, [...latest.values()]);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 20 });
  });
});
