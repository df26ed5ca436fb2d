import { describe, expect, it } from 'vitest';
import {
  compactDataset,
  deleteRows,
  mergeDatasets,
  readRows,
  scanDataset,
  writeDataset,
} from '../src/index.ts';
import { expectRows, failure, schema, times, useDisk } from './support.ts';

const disk = useDisk();
const mode = 'upsert';
const FEED = { mode, key: ['id'], orderBy: 'lsn', deletedWhen: { op: 'D' } };
const event = (id, lsn, op = 'U') => ({ id, lsn, op, city: `c${lsn}` });
const stored = (id, lsn) => ({ id, lsn, city: `c${lsn}` });

describe('an order that is text', () => {
  it.each([
    ['10', '9'],
    ['-3', '-5'],
    ['0/10000000', '0/F000000'],
    ['2027-01-01T10:00:00.5Z', '2027-01-01T10:00:00Z'],
    ['2027-01-01 10:00+01:00', '2027-01-01 10:30+02:00'],
  ])('does not let the older value win: %s, then %s', async (newer, older) => {
    const url = disk.fresh();
    const refusal = failure('KEY_INVALID', `"${newer}"`);
    const both = [event(1, newer), event(1, older)];
    await expect(writeDataset(url, both, FEED)).rejects.toMatchObject(refusal);
    await writeDataset(url, [event(1, newer), event(2, older)], FEED);
    await expect(writeDataset(url, [event(1, older)], FEED)).rejects.toMatchObject(refusal);
    await expectRows(url, [stored(1, newer), stored(2, older)]);
  });

  it.each([
    ['010', '009'],
    ['0A00', '0999'],
    ['b', 'aa'],
    ['2027-01-02', '2027-01-01'],
    ['2027-01-01T11:00:00+01:00', '2027-01-01T10:00:00+01:00'],
  ])('ranks %s above %s', async (newer, older) => {
    const url = disk.fresh();
    await writeDataset(url, [event(1, newer), event(1, older), event(2, older)], FEED);
    await writeDataset(url, [event(1, older), event(2, newer)], FEED);
    await expectRows(url, [stored(1, newer), stored(2, newer)]);
  });
});

describe('a change feed', () => {
  it('lets the greatest order win, in the input and against the stored row, and remembers how', async () => {
    const url = disk.fresh();
    await writeDataset(
      url,
      [event(1, 5), event(1, 2), event(2, 5), event(3, 5), event(4, 1, 'D')],
      { ...FEED, partitionBy: ['city'] },
    );
    const late = await writeDataset(url, [event(1, 4), event(2, 4, 'D')], { mode });
    expect(late).toMatchObject({ rows: 0, deletedRows: 0, files: [], removedFiles: [] });
    const tie = { ...event(1, 5), city: 'tie' };
    const report = await writeDataset(url, [tie, event(2, 6, 'D'), event(3, 7), event(3, 6, 'D')], {
      mode,
    });
    expect(report).toMatchObject({ rows: 2, deletedRows: 1 });
    await expectRows(url, [{ id: 1, lsn: 5, city: 'tie' }, stored(3, 7)]);
  });

  it('refuses an input that lacks its columns or has a null order, and a stored null loses', async () => {
    const url = disk.fresh();
    await writeDataset(url, [stored(1, null), stored(2, 9)]);
    await writeDataset(url, [event(1, 1)], FEED);
    const refused = (rows, text) =>
      expect(writeDataset(url, rows, { mode })).rejects.toMatchObject(failure('KEY_INVALID', text));
    await refused([{ id: 1, op: 'U' }], '"lsn"');
    await refused([{ id: 1, lsn: 3 }], '"op"');
    await refused([event(1, 3), event(2, null)], 'Row 2');
    await expectRows(url, [stored(1, 1), stored(2, 9)]);
    await writeDataset(url, [stored(2, 1)], { mode, orderBy: null, deletedWhen: null });
    await writeDataset(url, [stored(1, 0)], { mode });
    await expectRows(url, [stored(1, 0), stored(2, 1)]);
  });

  it('needs only the key and the order to delete, whatever the schema demands of rows', async () => {
    const url = disk.fresh();
    const metadata = schema(
      { id: 'int32', lsn: 'int32', city: 'string', name: 'string' },
      { partitions: ['city'] },
    ).updateColumn('name', { nullable: false });
    const named = (id, lsn) => ({ ...event(id, lsn), name: 'n' });
    await writeDataset(url, [named(1, 1), named(2, 1), named(3, 1)], { ...FEED, metadata });
    await writeDataset(url, [{ id: 1, lsn: 2, op: 'D' }], { mode });
    await writeDataset(url, [{ id: 2, lsn: 2, op: 'D' }, named(3, 2)], { mode, metadata });
    await expect(
      writeDataset(
        url,
        [
          { id: 3, lsn: 9, op: 'D' },
          { ...named(4, 1), name: null },
        ],
        { mode },
      ),
    ).rejects.toMatchObject(failure('VALUE_INVALID', 'Row 2'));
    await expectRows(url, [{ ...stored(3, 2), name: 'n' }]);
  });

  it('stores the tested column only if the table has it', async () => {
    const url = disk.fresh();
    await writeDataset(url, [event(1, 1), event(2, 1)]);
    await writeDataset(url, [event(1, 2, 'I'), event(2, 2, 'D')], FEED);
    await expectRows(url, [event(1, 2, 'I')]);
  });

  it('is applied by a write with no mode and by an overwrite, and refused by an append', async () => {
    const url = disk.fresh();
    await writeDataset(url, [event(1, 2), event(1, 1), event(2, 1, 'D')], {
      ...FEED,
      mode: undefined,
    });
    await expectRows(url, [stored(1, 2)]);
    await writeDataset(url, [event(3, 1), event(4, 1), event(4, 2, 'D')], { mode: 'overwrite' });
    await expectRows(url, [stored(3, 1)]);
    await expect(
      writeDataset(url, [event(3, 2, 'D')], { ...FEED, mode: 'append' }),
    ).rejects.toMatchObject(failure('OPTION_INVALID', 'upsert'));
  });

  it('is not appended, where a deletion would become a row', async () => {
    const [url, staging] = [disk.fresh(), disk.fresh()];
    await writeDataset(url, [event(1, 1)], FEED);
    const events = [event(2, 2), event(1, 2, 'D')];
    await writeDataset(staging, events);
    const refusal = failure('OPTION_INVALID', "op = 'D'");
    await expect(writeDataset(url, events, { mode: 'append' })).rejects.toMatchObject(refusal);
    await expect(mergeDatasets(staging, url, { mode: 'append' })).rejects.toMatchObject(refusal);
    await writeDataset(url, [event(3, 1)], { mode: 'append' });
    await expectRows(url, [stored(1, 1), stored(3, 1)]);
  });

  it('neither empties a dataset nor loses a deletion by way of an overwrite', async () => {
    const url = disk.fresh();
    await writeDataset(url, [event(1, 1)], { ...FEED, partitionBy: ['city'] });
    const write = (options) => writeDataset(url, [event(1, 1, 'D')], options);
    await expect(write({ mode: 'overwrite' })).rejects.toMatchObject(failure('INPUT_EMPTY'));
    await expect(write({ mode: 'overwrite_partitions' })).rejects.toMatchObject(
      failure('OPTION_INVALID', 'upsert'),
    );
    await expectRows(url, [stored(1, 1)]);
  });

  it('compares a tested column that has no values with a number', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ id: 1, gone: null }], { key: ['id'], deletedWhen: 'gone > 0' });
    await expectRows(url, [{ id: 1 }]);
  });

  it('ends with the newest event when writes race', async () => {
    const url = disk.fresh();
    await Promise.all([5, 9, 2].map((lsn) => writeDataset(url, [event(1, lsn)], FEED)));
    await expectRows(url, [stored(1, 9)]);
  });

  it('remembers settings that came with a write that changed no row', async () => {
    const url = disk.fresh();
    await writeDataset(url, [stored(1, 5)]);
    await writeDataset(url, [event(1, 1)], FEED);
    await writeDataset(url, [event(1, 2)], { mode });
    await expectRows(url, [stored(1, 5)]);
  });
});

describe('an upsert that lacks a column', () => {
  it('keeps the stored values, those of partitions too', async () => {
    const url = disk.fresh();
    const old = times(40_000, (id) => ({
      id,
      status: 'open',
      note: id % 7 ? `n${id}` : null,
      p: `p${id % 3}`,
    }));
    await writeDataset(url, old, { key: ['id'], partitionBy: ['p'] });
    const changes = times(20_000, (n) => ({ id: 39_999 - 2 * n, status: 'paid' }));
    await writeDataset(url, changes, { mode });
    await writeDataset(url, [{ id: 40_000, p: 'p0' }], { mode });
    const expected = [
      ...old.map((row) => (row.id % 2 ? { ...row, status: 'paid' } : row)),
      { id: 40_000, status: null, note: null, p: 'p0' },
    ];
    const rows = (await readRows(url)).sort((a, b) => a.id - b.id);
    expect(JSON.stringify(rows) === JSON.stringify(expected)).toBe(true);
    await expect(writeDataset(url, [{ id: -1, status: 'new' }], { mode })).rejects.toMatchObject(
      failure('PARTITION_INVALID', '"p"'),
    );
  });

  it('keeps them under a whole schema and in a merge, and stores a null that is given', async () => {
    const [url, staging] = [disk.fresh(), disk.fresh()];
    const metadata = schema(
      { id: 'int32', status: 'string', note: 'string' },
      { primary_key: ['id'] },
    );
    await writeDataset(
      url,
      times(3, (id) => ({ id, status: 'open', note: 'b' })),
      { metadata },
    );
    await writeDataset(url, [{ id: 0, status: 'paid' }], { mode, metadata });
    await writeDataset(staging, [{ id: 1, status: 'lost' }], { types: { id: 'int32' } });
    await mergeDatasets(staging, url, { mode, metadata });
    await writeDataset(url, [{ id: 2, note: null }], { mode });
    await expectRows(url, [
      { id: 0, status: 'paid', note: 'b' },
      { id: 1, status: 'lost', note: 'b' },
      { id: 2, status: 'open', note: null },
    ]);
  });
});

describe('a keyed dataset and a write with no mode', () => {
  it('refuses a key that is there or comes twice, and takes new ones', async () => {
    const [url, other] = [disk.fresh(), disk.fresh()];
    await writeDataset(url, [{ id: 1 }], { key: ['id'] });
    await writeDataset(other, [{ id: 1 }]);
    const refusal = {
      code: 'KEY_EXISTS',
      message: expect.stringMatching(/id = 1.*upsert.*append/),
    };
    await expect(writeDataset(url, [{ id: 2 }, { id: 1 }])).rejects.toMatchObject(refusal);
    await expect(mergeDatasets(other, url)).rejects.toMatchObject(refusal);
    await expect(writeDataset(url, [{ id: 3 }, { id: 3 }])).rejects.toMatchObject(
      failure('KEY_EXISTS', 'id = 3'),
    );
    await writeDataset(url, [{ id: 2 }]);
    await writeDataset(url, [{ id: 2 }], { mode: 'append' });
    await expectRows(url, [{ id: 1 }, { id: 2 }, { id: 2 }]);
  });

  it('lets only one of two writes at once add a key', async () => {
    const url = disk.fresh();
    await writeDataset(url, [{ id: 1 }], { key: ['id'] });
    await Promise.allSettled([writeDataset(url, [{ id: 2 }]), writeDataset(url, [{ id: 2 }])]);
    await expectRows(url, [{ id: 1 }, { id: 2 }]);
  });

  it('does not check a key that came with an input', async () => {
    const [url, copy] = [disk.fresh(), disk.fresh()];
    await writeDataset(url, [{ id: 1 }], { key: ['id'] });
    await writeDataset(copy, scanDataset(url));
    await mergeDatasets(url, copy);
    await writeDataset(copy, scanDataset(url));
    expect(await readRows(copy)).toHaveLength(3);
  });
});

describe("the order of an upsert's source", () => {
  const order = (id, day, status, at) => ({ id, day, status, at });
  const ROWS = [
    order(1, 'wed', 'open', 1),
    order(2, 'wed', 'open', 2),
    order(1, 'thu', 'shipped', 3),
  ];
  const upsert = { mode, key: ['id'] };
  const refusal = failure('KEY_INVALID', 'orderBy');
  async function staged(partitionBy) {
    const url = disk.fresh();
    for (const row of ROWS) await writeDataset(url, [row], { partitionBy });
    return url;
  }

  it('is that of the writes, while the files still tell it', async () => {
    const [merged, scanned] = [disk.fresh(), disk.fresh()];
    const staging = await staged(['day']);
    await mergeDatasets(staging, merged, upsert);
    await expectRows(merged, ROWS.slice(1));
    await writeDataset(scanned, scanDataset(await staged([])), upsert);
    await expectRows(scanned, ROWS.slice(1));
    await expect(writeDataset(merged, scanDataset(staging), upsert)).rejects.toMatchObject(refusal);
  });

  it('must be named once files have been written again', async () => {
    const [url, staging] = [disk.fresh(), await staged(['day'])];
    await compactDataset(staging);
    await expect(mergeDatasets(staging, url, upsert)).rejects.toMatchObject(refusal);
    await expect(writeDataset(url, scanDataset(staging), upsert)).rejects.toMatchObject(refusal);
    await mergeDatasets(staging, url, { ...upsert, orderBy: 'at' });
    await expectRows(url, ROWS.slice(1));
  });

  it('must be named after a delete has made an old file the newest', async () => {
    const staging = disk.fresh();
    await writeDataset(staging, ROWS.slice(0, 2));
    await writeDataset(staging, ROWS.slice(2));
    await deleteRows(staging, { where: { id: 2 } });
    await expect(mergeDatasets(staging, disk.fresh(), upsert)).rejects.toMatchObject(refusal);
  });
});
