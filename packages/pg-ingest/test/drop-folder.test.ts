import { rmSync, utimesSync } from 'node:fs';
import { usePostgres } from '@lakekit/testkit/vitest';
import { describe, expect, it, vi } from 'vitest';
import { dateInName } from '../src/incremental/name-dates.ts';
import { failure, tableIn, useFiles, useFolders } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const folderOf = useFolders();
const fresh = () => tableIn(server.url, file);
const key = ['id'];
const status = (word) => `id,status\n1,${word}\n`;
const history = { key, onChange: 'history' };
const versions = 'select id, status, valid_from::date, valid_to::date from $t order by 1, 3';

const opened = vi.hoisted(() => []);
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const openSync = (path, flags) => {
    opened.push(String(path).split('/').at(-1));
    return fs.openSync(path, flags);
  };
  return { ...fs, openSync };
});

describe('the date in a name', () => {
  it.each([
    ['sales_2024-1-31.csv', '2024-01-31T00:00:00'],
    ['sales20240131T0930.csv', '2024-01-31T09:30:00'],
    ['v2_31.01.2024.csv', '2024-01-31T00:00:00'],
    ['01312024.csv', '2024-01-31T00:00:00'],
    ['31-Jan-2024.csv', '2024-01-31T00:00:00'],
    ['January 31, 2024.csv', '2024-01-31T00:00:00'],
    ['marketing_feb2024.csv', '2024-02-01T00:00:00'],
    ['2024-Q2.csv', '2024-04-01T00:00:00'],
    ['part-00017.csv', undefined],
    ['batch_202400.csv', undefined],
  ])('of %s is %s', (name, date) => {
    expect([...new Set(Object.values(dateInName(name) ?? {}))]).toEqual(date ? [date] : []);
  });
});

describe.skipIf(!server)('a keyed folder', () => {
  it('goes by the dates in the names, when a file comes late too', async () => {
    const table = fresh();
    const folder = folderOf({
      'orders_30-01-2024.csv': status('open'),
      'orders_01-02-2024.csv': status('paid'),
    });
    await table.loadFrom(folder.path, { key });
    expect(await table.rows()).toEqual(['1|paid']);
    await table.loadFrom(folder.put({ 'orders_31-01-2024.csv': `${status('late')}2,new\n` }));
    expect(await table.rows()).toEqual(['1|paid', '2|new']);
  });

  it.each([
    ['o_01-02-2024.csv', 'o_02-01-2024.csv'],
    ['jan.csv', 'feb.csv'],
    ['o_2024-01-02.csv', 'o_final.csv'],
  ])('stops if %s and %s disagree, in one run or two', async (first, second) => {
    const table = fresh();
    const doubt = failure('FILE_ORDER_AMBIGUOUS', 'orderBy');
    const folder = folderOf({ [first]: status('open'), [second]: status('paid') });
    await expect(table.loadFrom(folder.path, { key })).rejects.toMatchObject(doubt);
    await table.loadFrom(folder.at(first), { key });
    await expect(table.loadFrom(folder.path)).rejects.toMatchObject(doubt);
    await table.loadFrom(folder.put({ [second]: `${status('open')}2,new\n` }));
    expect(await table.rows()).toEqual(['1|open', '2|new']);
  });

  it('stops at a new file with no date that sorts before a loaded one and changes its rows', async () => {
    const table = fresh();
    const folder = folderOf({ 'm.csv': status('open') });
    await table.loadFrom(folder.path, { key });
    const other = folder.put({ 'k.csv': 'id,status\n2,new\n' });
    expect(await table.loadFrom(other)).toMatchObject({ read: 1 });
    await expect(table.loadFrom(folder.put({ 'c.csv': status('paid') }))).rejects.toMatchObject(
      failure('FILE_ORDER_AMBIGUOUS', 'c.csv came after'),
    );
    await table.loadFrom(folder.at('c.csv'));
    expect(await table.loadFrom(folder.path)).toMatchObject({ status: 'skipped' });
    expect(await table.rows()).toEqual(['1|paid', '2|new']);
  });

  it('takes the order of ambiguous dates from dateOrder', async () => {
    const table = fresh();
    const folder = folderOf({
      'o_01-02-2024.csv': status('paid'),
      'o_02-01-2024.csv': status('open'),
    });
    await table.loadFrom(folder.path, { key, dateOrder: 'dmy' });
    expect(await table.rows()).toEqual(['1|paid']);
  });

  it('stops at a late file once the newer ones have been moved away', async () => {
    const table = fresh();
    const folder = folderOf({ '2024-01-03.csv': status('paid') });
    await table.loadFrom(folder.path, { key });
    rmSync(folder.at('2024-01-03.csv'));
    await expect(
      table.loadFrom(folder.put({ '2024-01-02.csv': status('open') })),
    ).rejects.toMatchObject(failure('FILE_ORDER_AMBIGUOUS', '2024-01-03.csv'));
  });

  it('is applied again when it gets an order or a rule for deletions', async () => {
    const table = fresh();
    const folder = folderOf({
      '1.csv': 'id,lsn,op\n1,9,U\n2,1,I\n',
      '2.csv': 'id,lsn,op\n1,5,I\n2,2,D\n',
    });
    await table.loadFrom(folder.path, { key });
    await table.loadFrom(folder.path, { orderBy: 'lsn' });
    expect(await table.rows()).toEqual(['1|9|U', '2|2|D']);
    const rules = { orderBy: 'lsn', deletedWhen: { op: 'D' } };
    await table.loadFrom(folder.path, rules);
    expect(await table.rows()).toEqual(['1|9|U']);
    expect(await table.loadFrom(folder.path, rules)).toMatchObject({ status: 'skipped' });
  });

  it('applies content that comes back, under the same name or a later one', async () => {
    for (const names of [
      ['a.csv', 'a.csv', 'a.csv'],
      ['1.csv', '2.csv', '3.csv'],
    ]) {
      const [table, folder] = [fresh(), folderOf()];
      for (const [at, word] of ['on', 'away', 'on'].entries())
        await table.loadFrom(folder.put({ [names[at]]: status(word) }), { key });
      expect(await table.rows()).toEqual(['1|on']);
    }
  });
});

describe.skipIf(!server)('a folder of snapshots', () => {
  it('gives a version for each, dated by its name', async () => {
    const table = fresh();
    const folder = folderOf({
      '2024-01-01.csv': `${status('a')}2,x\n`,
      '2024-01-02.csv': status('b'),
      '2024-01-03.csv': status('c'),
    });
    const options = { ...history, missing: 'close' };
    expect(await table.loadFrom(folder.path, options)).toMatchObject({
      created: true,
      inserted: 2,
      updated: 2,
      closed: 1,
    });
    expect(
      await table.loadFrom(folder.put({ '2024-01-04.csv': status('d') }), options),
    ).toMatchObject({ read: 1 });
    expect(await table.rows(versions)).toEqual([
      '1|a|2024-01-01|2024-01-02',
      '1|b|2024-01-02|2024-01-03',
      '1|c|2024-01-03|2024-01-04',
      '1|d|2024-01-04|∅',
      '2|x|2024-01-01|2024-01-02',
    ]);
    await expect(
      table.loadFrom(folder.put({ '2023-12-31.csv': status('z') }), options),
    ).rejects.toMatchObject(failure('HISTORY_OUT_OF_ORDER'));
  });

  it('gives in one run what a run for each day gives, as sizes, types and columns change', async () => {
    const dayOf = (day) => {
      const rows = Array.from({ length: day === 4 ? 2000 : 6 }, (_, id) => {
        const n = id === 1 && day === 6 ? 1.5 : id % 2 === 0 ? day : 0;
        return `${id + (day % 2)},${n},10.0.0.${id === 3 && day % 4 === 1 ? 999 : 1}${day > 8 ? ',x' : ''}\n`;
      });
      return { [`2024-01-${10 + day}.csv`]: `id,n,ip${day > 8 ? ',note' : ''}\n${rows.join('')}` };
    };
    const options = {
      ...history,
      missing: 'close',
      allowRemoval: true,
      maxRejects: 9,
      types: { ip: 'inet' },
    };
    const [atOnce, daily, folder] = [fresh(), fresh(), folderOf()];
    for (let day = 0; day < 13; day++) await daily.loadFrom(folder.put(dayOf(day)), options);
    expect(await atOnce.loadFrom(folder.path, options)).toMatchObject({ rejected: 3 });
    const all = 'select * from $t order by id, valid_from';
    expect(await atOnce.rows(all)).toEqual(await daily.rows(all));
    expect(await atOnce.types()).toEqual(await daily.types());
    expect(await atOnce.rows("select relname from pg_class where relname ~ '^$t_staging'")).toEqual(
      [],
    );
  });

  it('stops at an empty one, which a load without missing passes over with a warning', async () => {
    const table = fresh();
    const folder = folderOf({ '2024-01-01.csv': status('a') });
    await table.loadFrom(folder.path, history);
    folder.put({ '2024-01-02.csv': '' });
    await expect(table.loadFrom(folder.path, { missing: 'close' })).rejects.toMatchObject(
      failure('FILE_EMPTY', '2024-01-02.csv'),
    );
    await table.loadFrom(folder.path);
    expect(table.warnings).toContainEqual(failure('FILE_SKIPPED', '2024-01-02.csv'));
  });

  it('closes every key at an empty one if that is allowed, and goes on the day after', async () => {
    const [table, options] = [fresh(), { ...history, missing: 'close' }];
    const folder = folderOf({ '2024-01-01.csv': status('a') });
    await table.loadFrom(folder.path, options);
    await table.loadFrom(folder.put({ '2024-01-02.csv': '' }), { ...options, allowRemoval: true });
    await table.loadFrom(folder.put({ '2024-01-03.csv': status('b') }), options);
    expect(await table.rows(versions)).toEqual(['1|a|2024-01-01|2024-01-02', '1|b|2024-01-03|∅']);
  });

  it('names the time that lets a snapshot follow a version from after its date', async () => {
    const table = fresh();
    const folder = folderOf({ '2024-01-01.csv': status('a') });
    await table.loadFrom(folder.path, { ...history, asOf: '2024-01-02 02:00' });
    folder.put({ '2024-01-02.csv': status('b') });
    const { message } = await table.loadFrom(folder.path).catch((error) => error);
    await table.loadFrom(folder.path, { asOf: /asOf: '(.*?)'/.exec(message)[1] });
    await table.loadFrom(folder.put({ '2024-01-03.csv': status('c') }));
    expect(await table.rows('select status from $t order by valid_to')).toEqual(['a', 'b', 'c']);
  });

  it('stops where files with no dates disagree, or a date can be read in two ways', async () => {
    const undated = folderOf({ 'a.csv': status('a'), 'b.csv': status('b') });
    await expect(fresh().loadFrom(undated.path, history)).rejects.toMatchObject(
      failure('FILE_ORDER_AMBIGUOUS', 'a.csv and b.csv'),
    );
    const ambiguous = folderOf({ '01-02-2024.csv': status('a') });
    await expect(fresh().loadFrom(ambiguous.path, history)).rejects.toMatchObject(
      failure('DATE_ORDER_AMBIGUOUS', 'dateOrder'),
    );
  });

  it('finds the newest version by an index, also one that someone else wrote', async () => {
    const table = fresh();
    await table.load(status('a'), { ...history, asOf: '2024-01-01' });
    await table.query(
      `insert into $t select n, 'x', '2023-01-01', '2024-06-01', false from generate_series(2, 20000) n; analyze $t`,
    );
    const plan = await table.rows(
      'explain select max(greatest(valid_from, case when not is_current then valid_to end)) from $t',
    );
    expect(plan.join()).toContain('Index Scan');
    await expect(table.load(status('b'), { asOf: '2024-02-01' })).rejects.toMatchObject(
      failure('HISTORY_OUT_OF_ORDER', '2024-06-01'),
    );
  });
});

describe.skipIf(!server).each([{}, { key }])('a folder that is loaded again with %j', (options) => {
  it('opens only the files that are new or have been touched', async () => {
    const table = fresh();
    const folder = folderOf(
      Object.fromEntries([1, 2, 3].map((id) => [`${id}.csv`, `id,v\n${id},x\n`])),
    );
    const openedBy = async () => {
      opened.length = 0;
      await table.loadFrom(folder.path, options);
      return [...new Set(opened)].filter((name) => name.endsWith('.csv'));
    };
    await openedBy();
    folder.put({ '4.csv': 'id,v\n4,x\n' });
    expect(await openedBy()).toEqual(['4.csv']);
    utimesSync(folder.at('2.csv'), 1, 1);
    expect(await openedBy()).toEqual(['2.csv']);
    expect(await openedBy()).toEqual([]);
    expect(await table.rows('select count(*) from $t_raw')).toEqual(['4']);
    await table.query('delete from $t');
    expect(await table.loadFrom(folder.path)).toMatchObject({ inserted: 4 });
  });

  it('takes later files with one more column, another format, or nothing in them', async () => {
    const table = fresh();
    const folder = folderOf({ '1.csv': 'id,v\n1,a\n', '2.csv': 'id,v,n\n2,b,5\n', '3.csv': '' });
    await table.loadFrom(folder.path, {
      ...options,
      types: { n: 'integer' },
      aggregate: { sum: ['n'] },
      fileColumn: 'source',
    });
    await table.loadFrom(
      folder.put({ '4.jsonl': '{"id":4,"v":"d","n":6}\n', '5.csv': 'id,v,n,w\n5,e,7,x\n' }),
    );
    expect(await table.rows('select id, n, w, source from $t order by 1')).toEqual([
      '1|∅|∅|1.csv',
      '2|5|∅|2.csv',
      '4|6|∅|4.jsonl',
      '5|7|x|5.csv',
    ]);
    expect(await table.rows('table $t_aggregate')).toEqual(['4|18']);
    await table.query('delete from $t where id = 5');
    expect(await table.loadFrom(folder.path)).toMatchObject({ status: 'skipped' });
    expect(await table.rows('table $t_aggregate')).toEqual(['3|11']);
  });

  it('follows its table through a rename, when another takes the old name', async () => {
    const [table, renamed] = [fresh(), fresh()];
    const folder = folderOf({ 'a.csv': 'id,v\n1,a\n' });
    await table.loadFrom(folder.path, { ...options, aggregate: { count: ['v'] } });
    await table.query(`alter table $t rename to ${renamed.name}`);
    expect(await renamed.loadFrom(folder.path)).toMatchObject({ status: 'skipped' });
    expect(await table.loadFrom(folder.path)).toMatchObject({
      created: true,
      inserted: 1,
      key: [],
    });
    expect(await renamed.loadFrom(folder.put({ 'b.csv': 'id,v\n2,b\n' }))).toMatchObject({
      read: 1,
    });
    expect(await renamed.rows('table $t_aggregate')).toEqual(['2|2']);
  });
});
