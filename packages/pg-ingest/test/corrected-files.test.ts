import { rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { seededRandom } from '@lakekit/testkit';
import { usePostgres } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { failure, tableIn, useFiles, useFolders } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const folderOf = useFolders();
const fresh = () => tableIn(server.url, file);
const key = ['id'];
const SALES = 'id,v\n1,a\n2,b\n3,c\n4,d\n';

describe.skipIf(!server)('an appended file that is sent again', () => {
  it.each([
    ['s-2024-01-01.csv', 's-2024-01-01_v2.csv', SALES.replace('1,a', '1,A')],
    ['s_v1.csv', 's_v2.csv', SALES.replace('4,d', '4,D')],
    ['s.csv', 'Copy of s.csv', SALES.replace('2,b', '2,B')],
    ['s1.csv', 's1.part.csv', SALES.replace('4,d\n', '')],
    ['s-2024-01-01.csv', 's-2024-01-01.csv', 'id,v\n1,A\n2,B\n3,C\n4,D\n'],
    ['s.csv', 's.csv', 'w;id;v\nx;1;"a"\nx;2;"b"\nx;3;"c"\nx;4;"d"\nx;5;"e"\n'],
    ['s.csv', 's.csv', 'id\n1\n2\n3\n4\n'],
  ])('stops the load: %s as %s with %j', async (name, again, content) => {
    const [table, folder] = [fresh(), folderOf({ [name]: SALES })];
    await table.loadFrom(folder.path);
    const overlap = failure('FILE_OVERLAPS', name);
    await expect(table.loadFrom(folder.put({ [again]: content }))).rejects.toMatchObject(overlap);
    expect(await table.rows()).toEqual(['1|a', '2|b', '3|c', '4|d']);
  });

  it.each([
    ['few different rows', (random) => `p${random.below(12)},1`],
    ['rows that often repeat', (random) => `p${random.below(300)},1`],
    ['a fixed first row', (random, at) => (at === 0 ? 'start,0' : `p${random.below(1e6)},1`)],
  ])('is told from new rows under its name, with %s', async (_, rowAt) => {
    const [table, folder, random] = [fresh(), folderOf(), seededRandom(1)];
    const load = (rows) =>
      table.loadFrom(folder.put({ 'today.csv': `item,n\n${rows.join('\n')}\n` }));
    let rows = [];
    for (let day = 0; day < 5; day++) {
      rows = Array.from({ length: 400 + day * 10 }, (_, at) => rowAt(random, at));
      expect(await load(rows)).toMatchObject({ inserted: rows.length });
    }
    const corrections = [
      rows.with(0, 'other,2'),
      rows.with(3, 'other,2'),
      rows.slice(1),
      rows.slice(0, 3),
      rows.toReversed(),
      [...rows.slice(-9), ...rows],
    ];
    for (const again of corrections)
      await expect(load(again)).rejects.toMatchObject(failure('FILE_OVERLAPS'));
  });

  it('is not stored twice by a replace either', async () => {
    const table = fresh();
    const folder = folderOf({ 'a.csv': SALES, 'b.csv': SALES, 'c.csv': `${SALES}5,e\n` });
    await table.loadFrom(folder.path, { mode: 'replace' });
    expect(await table.rows('select id from $t order by 1')).toEqual(['1', '2', '3', '4', '5']);
    await expect(
      table.loadFrom(folder.put({ 'c_v2.csv': `${SALES}5,E\n`.replace('1,a', '1,A') })),
    ).rejects.toMatchObject(failure('FILE_OVERLAPS'));
  });

  const exportOf = (ids) => `id,v\n${ids.map((id) => `${id},x\n`).join('')}`;
  const upTo = (length) => Array.from({ length }, (_, at) => at + 1);

  it.each([
    ['first', upTo(20), [99, ...upTo(30).slice(1)]],
    ['first', upTo(20), upTo(30).filter((id) => id !== 15)],
    ['last', upTo(20).reverse(), upTo(30).reverse()],
  ])(
    'is noticed under the next date, if it has the %s rows of the one before',
    async (_, first, second) => {
      const [table, folder] = [fresh(), folderOf({ '2024-01-01.csv': exportOf(first) })];
      await table.loadFrom(folder.path);
      folder.put({ '2024-01-02.csv': exportOf(second) });
      for (const mode of ['append', 'replace']) {
        await expect(table.loadFrom(folder.path, { mode })).rejects.toMatchObject(
          failure('FILE_OVERLAPS', '2024-01-02.csv repeats', 'rows of 2024-01-01.csv'),
        );
      }
      expect(await table.rows('select count(*) from $t')).toEqual(['20']);
      const report = await table.loadFrom(folder.path, { fileColumn: 'source' });
      expect(report.inserted).toBe(second.length);
    },
  );

  it('is not mistaken for new rows under a like name, or a dated name in another folder', async () => {
    const table = fresh();
    await table.loadFrom(folderOf({ '2024-01-01.csv': SALES, 'a.csv': 'id,v\n5,e\n' }).path);
    const other = folderOf({
      '2024-01-01.csv': 'id,v\n6,f\n',
      '2024-01-01-2.csv': 'id,v\n7,g\n',
      'a.csv': 'id,v,w\n8,h,x\n',
    });
    expect(await table.loadFrom(other.path)).toMatchObject({ inserted: 3 });
  });

  it.each([
    [{}, { columns: ['id', 'v'] }],
    [{ columns: ['id', 'v'] }, {}],
  ])('is known under another name after %j, with %j', async (before, after) => {
    const table = fresh();
    await table.loadFrom(file(SALES, 'a.csv'), before);
    expect(await table.loadFrom(file(SALES, 'b.csv'), after)).toMatchObject({ status: 'skipped' });
  });
});

describe.skipIf(!server)('an export that overlaps the one before', () => {
  const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
  const csv = (header, rows) => `${header}\n${rows.join('\n')}\n`;
  const ids = (numbers) =>
    csv(
      'id,v',
      numbers.map((id) => `${id},x`),
    );
  const json = (numbers) => numbers.map((id) => `{"id":${id}}\n`).join('');
  const weekByShop = (day) =>
    csv(
      'shop,day,n',
      range(1, 9)
        .flatMap((shop) => range(day, day + 3).map((each) => `s${shop},2024-01-1${each},1`))
        .sort((a, b) => crc32(a + day) - crc32(b + day)),
    );

  it.each([
    ['a window that slides', ids(range(1, 70)), ids(range(11, 80))],
    ['a window with the newest first', ids(range(1, 70).reverse()), ids(range(11, 80).reverse())],
    ['a window that comes late', ids(range(11, 80)), ids(range(1, 70))],
    ['a window of seven rows', ids(range(1, 7)), ids(range(2, 8))],
    [
      'a window with a corrected row',
      ids(range(1, 70)),
      ids(range(11, 80)).replace('68,x', '68,y'),
    ],
    [
      'a window with a new column',
      ids(range(1, 70)),
      csv(
        'w;v;id',
        range(11, 80).map((id) => `a;"x";${id}`),
      ),
    ],
    ['a window of dated rows in no order', weekByShop(1), weekByShop(2)],
    ['a window of JSON', json(range(1, 70)), json(range(11, 80))],
    ['one row at the edge', ids(range(1, 200)), ids(range(200, 400))],
    ['two rows at the edge', ids(range(1, 20)), ids(range(19, 40))],
    ['four rows at the edge', ids(range(1, 6)), ids(range(3, 9))],
    ['a day inside its month', ids(range(11, 14)), ids(range(1, 30))],
  ])('stops the load, in one run or two: %s', async (_, first, second) => {
    const [a, b] = ['east', 'west'].map((name) => name + (first[0] === '{' ? '.jsonl' : '.csv'));
    const [table, folder] = [fresh(), folderOf({ [a]: first })];
    const { inserted } = await table.loadFrom(folder.path);
    folder.put({ [b]: second });
    for (const each of [table, fresh()]) {
      await expect(each.loadFrom(folder.path)).rejects.toMatchObject(
        failure('FILE_OVERLAPS', b, `rows of ${a}`, 'key', 'fileColumn'),
      );
    }
    expect(await table.rows('select count(*) from $t')).toEqual([String(inserted)]);
  });

  it.each([
    ['few different rows', 4, 200, ''],
    ['a dozen different rows', 12, 200, ''],
    ['forty different rows', 40, 100, ''],
    ['short lists of a few things', 30, 10, ''],
    ['rows of one day that repeat', 300, 300, '2024-01-01 '],
    ['rows that seldom repeat', 20_000, 300, '2024-01-01 '],
    ['small files', 500, 6, '2024-01-01 '],
  ])('is not seen in rows that are equal by chance: %s', async (_, kinds, rows, prefix) => {
    const random = seededRandom(kinds);
    const day = () =>
      csv(
        'item,n',
        range(1, rows).map(() => `${prefix}p${random.below(kinds)},1`),
      );
    const folder = folderOf(Object.fromEntries(range(1, 40).map((at) => [`${at}.csv`, day()])));
    expect(await fresh().loadFrom(folder.path)).toMatchObject({ inserted: 40 * rows });
  });

  it('is not seen in lists with no date that name some of the same things', async () => {
    const visitors = (step) => ids(range(0, 299).map((at) => (at * step + step) % 307));
    const folder = folderOf({ 'mon.csv': visitors(5), 'tue.csv': visitors(11) });
    expect(await fresh().loadFrom(folder.path)).toMatchObject({ inserted: 600 });
  });

  it('is not seen in a list that happens to start with the last row of the one before', async () => {
    const tuesday = range(0, 306).map((at) => (at * 11 + 300) % 307);
    const folder = folderOf({ 'mon.csv': ids(range(1, 300)), 'tue.csv': ids(tuesday) });
    expect(await fresh().loadFrom(folder.path)).toMatchObject({ inserted: 607 });
  });

  it('is ruled out by either remedy, for files that start with the same fixed rows', async () => {
    const day = (first) => ids([...range(1, 6), ...range(first, first + 99)]);
    const [table, folder] = [fresh(), folderOf({ 'mon.csv': day(100) })];
    await table.loadFrom(folder.path);
    folder.put({ 'tue.csv': day(200) });
    await expect(table.loadFrom(folder.path)).rejects.toMatchObject(
      failure('FILE_OVERLAPS', 'fileColumn', 'force'),
    );
    await table.loadFrom(folder.at('tue.csv'), { force: true });
    await table.loadFrom(folder.put({ 'wed.csv': day(300) }), { fileColumn: 'source' });
    await table.loadFrom(folder.put({ 'thu.csv': day(400) }));
    expect(await table.rows('select count(*) from $t')).toEqual(['424']);
  });

  it('is not seen in a sorted list that starts with an early row of the one before', async () => {
    const other = range(9, 300).map((id) => `${id},y`);
    const folder = folderOf({
      'mon.csv': ids(range(1, 300)),
      'tue.csv': csv('id,v', ['8,x', ...other]),
    });
    expect(await fresh().loadFrom(folder.path)).toMatchObject({ inserted: 593 });
  });

  it('is found by the checksums that the ledger documents', async () => {
    const table = fresh();
    const rows = range(1, 8).map((length) => ['é'.repeat(length), '', `a"${'b'.repeat(length)}`]);
    const lines = rows.map(([a, b, c]) => `${a};${b};"${c.replace('"', '""')}"`);
    await table.load(csv('a;b;c', lines));
    const [[samples]] = await table.query(`select fingerprint -> 'samples' from pg_ingest_files
      join pg_ingest_tables using (table_id) where table_name = '$t'`);
    expect(JSON.parse(samples)).toEqual(rows.map((row) => crc32(row.join())));
  });
});

describe.skipIf(!server)('a correction in a keyed folder', () => {
  it.each(['o-2024-01-01', 'o'])('does not lose to %s.csv by its name', async (stem) => {
    const [table, folder] = [fresh(), folderOf({ [`${stem}.csv`]: 'id,v\n1,wrong\n' })];
    await table.loadFrom(folder.path, { key });
    folder.put({ [`${stem}-corrected.csv`]: 'id,v\n1,right\n' });
    for (const each of [table, fresh()]) {
      await expect(each.loadFrom(folder.path, { key })).rejects.toMatchObject(
        failure('FILE_ORDER_AMBIGUOUS', 'corrected'),
      );
    }
    rmSync(folder.at(`${stem}.csv`));
    await table.loadFrom(folder.path);
    expect(await table.rows()).toEqual(['1|right']);
  });

  it('is not seen in numbered parts, in a copy, or in parts with other keys', async () => {
    const table = fresh();
    const folder = folderOf({
      '2024-01-01-part9.csv': 'id,v\n1,a\n',
      '2024-01-01-part10.csv': 'id,v\n1,b\n',
      '2024-01-02.csv': 'id,v\n2,a\n2,b\n',
      '2024-01-02 (1).csv': 'id,v\n2,a\n2,b\n',
      '2024-01-03-north.csv': 'id,v\n2,c\n',
      '2024-01-03-south.csv': 'id,v\n3,a\n',
    });
    await table.loadFrom(folder.path, { key });
    expect(await table.rows()).toEqual(['1|b', '2|c', '3|a']);
  });
});

describe.skipIf(!server)('a folder of whole snapshots', () => {
  const SMALLER = SALES.replace('4,d\n', '');

  it.each([
    ['2024-01-01.csv', '2024-01-02.csv', { missing: 'delete' }],
    ['a.csv', 'b.csv', { missing: 'close', onChange: 'history' }],
    ['2024-01-01.csv', '2024-01-01_v2.csv', { missing: 'close', onChange: 'history' }],
  ])('is not taken as one: %s and %s with %j', async (first, second, rules) => {
    const [table, folder] = [fresh(), folderOf({ [first]: SALES })];
    await table.loadFrom(folder.path, { key, ...rules });
    folder.put({ [second]: SMALLER });
    for (const each of [table, fresh()]) {
      await expect(each.loadFrom(folder.path, { key, ...rules })).rejects.toMatchObject(
        failure('REMOVAL_REFUSED', 'both have the key', 'newest'),
      );
    }
    expect(await table.loadFrom(folder.path, { ...rules, force: true })).toMatchObject({ read: 7 });
  });

  it.each([{ key, missing: 'delete' }, { mode: 'replace' }])(
    'gives the table its newest date with newest and %j',
    async (rules) => {
      const [table, folder] = [fresh(), folderOf({ 's-31.01.2024.csv': SALES })];
      const load = (files) => table.loadFrom(folder.put(files), { ...rules, newest: true });
      await load({});
      await load({ 's-01.02.2024-a.csv': SMALLER, 's-01.02.2024-b.csv': 'id,v\n5,e\n' });
      await load({ 's-30.01.2024.csv': 'id,v\n9,late\n' });
      expect(await table.rows()).toEqual(['1|a', '2|b', '3|c', '5|e']);
      await expect(load({ 'final.csv': SALES })).rejects.toMatchObject(
        failure('FILE_ORDER_AMBIGUOUS', 'final.csv'),
      );
    },
  );

  it('may be one snapshot in parts that are named by month', async () => {
    const table = fresh();
    await table.load(SALES, { key });
    const parts = folderOf({ '2024-01.csv': 'id,v\n1,a\n2,b\n', '2024-02.csv': 'id,v\n3,c\n' });
    expect(await table.loadFrom(parts.path, { missing: 'delete' })).toMatchObject({ deleted: 1 });
    await expect(table.loadFrom(parts.path, { newest: true })).rejects.toMatchObject(
      failure('OPTION_INVALID', 'newest', 'missing'),
    );
  });
});
