import { usePostgres } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { reconcile } from '../src/index.ts';
import { failure, tableIn, useFiles, useFolders } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const folderOf = useFolders();
const fresh = () => tableIn(server.url, file);
const key = ['id'];
const feed = { key, orderBy: 'lsn', deletedWhen: { op: 'D' } };

describe.skipIf(!server)('orderBy', () => {
  it('lets the greatest value win, in a load and against the table, and a tie go to the later row', async () => {
    const table = fresh();
    const first = await table.load('id,v,lsn\n1,new,10\n1,old,9\n2,a,5\n2,b,5\n3,x,1\n', {
      key,
      orderBy: 'LSN',
    });
    expect(first).toMatchObject({ inserted: 3, superseded: 2 });
    await table.query('update $t set lsn = null where id = 3');
    expect(await table.load('id,v,lsn\n1,late,8\n2,tie,5\n3,y,0\n')).toMatchObject({
      superseded: 1,
      updated: 2,
    });
    expect(await table.rows()).toEqual(['1|new|10', '2|tie|5', '3|y|0']);
  });

  it.each([
    ['10', '9', '11'],
    ['2027-01-01T10:00:00.5Z', '2027-01-01T10:00:00Z', '2027-01-01T10:00:00.6Z'],
    ['2027-01-01T10:00+01:00', '2027-01-01T10:30+02:00', '2027-01-01T11:00+01:00'],
  ])('refuses to rank the text %s against %s, but not against %s', async (first, older, newer) => {
    const table = fresh();
    const options = { key, orderBy: 'at', types: { at: 'text' } };
    const refusal = failure('ROW_ORDER_AMBIGUOUS', older);
    await expect(table.load(`id,at\n1,${first}\n1,${older}\n`, options)).rejects.toMatchObject(
      refusal,
    );
    await table.load(`id,at\n1,${first}\n2,${older}\n`, options);
    await expect(table.load(`id,at\n1,${older}\n`)).rejects.toMatchObject(refusal);
    await table.load(`id,at\n1,${newer}\n`);
    expect(await table.rows()).toEqual([`1|${newer}`, `2|${older}`]);
  });

  it('refuses an input that lacks the column or a value, and another column', async () => {
    const table = fresh();
    await expect(table.load('id,lsn\n1,1\n', { orderBy: 'lsn' })).rejects.toMatchObject(
      failure('OPTION_INVALID', 'key'),
    );
    await table.load('id,v,lsn\n1,a,1\n', { key, orderBy: 'lsn' });
    await expect(table.load('id,v\n1,b\n')).rejects.toMatchObject(
      failure('COLUMN_NOT_FOUND', 'orderBy'),
    );
    await expect(table.load('id,v,lsn\n1,b,\n')).rejects.toMatchObject(
      failure('ROW_INVALID', 'lsn'),
    );
    await expect(table.load('id,v,lsn\n1,b,2\n', { orderBy: 'v' })).rejects.toMatchObject(
      failure('SETTINGS_CONFLICT'),
    );
  });

  it('is kept up to date whatever updateColumns names', async () => {
    const table = fresh();
    await table.load('id,v,w,lsn\n1,a,x,1\n', { key, orderBy: 'lsn', updateColumns: ['v'] });
    await table.load('id,v,w,lsn\n1,c,y,3\n');
    await table.load('id,v,w,lsn\n1,b,y,2\n');
    expect(await table.rows()).toEqual(['1|c|x|3']);
  });

  it('keeps an old snapshot from removing newer rows', async () => {
    const table = fresh();
    await table.load('id,lsn\n1,1\n2,2\n3,3\n', { key, orderBy: 'lsn' });
    await expect(table.load('id,lsn\n1,1\n2,2\n', { missing: 'delete' })).rejects.toMatchObject(
      failure('REMOVAL_REFUSED', 'old snapshot'),
    );
    expect(await table.load('id,lsn\n1,0\n3,3\n', { missing: 'delete' })).toMatchObject({
      deleted: 1,
      superseded: 1,
    });
  });
});

describe.skipIf(!server)('deletedWhen', () => {
  it('removes keys in their order, and stores no column for it', async () => {
    const table = fresh();
    await table.load('id,v,lsn,op\n1,a,1,I\n2,b,2,I\n3,c,3,\n4,d,4,I\n4,,5,D\n', feed);
    await table.query('alter table $t alter v set not null');
    const report = await table.load('id,v,lsn,op\n1,,6,D\n2,,1,D\n3,,7,D\n3,back,8,I\n9,,9,D\n');
    expect(report).toMatchObject({ read: 5, deleted: 1, updated: 1, superseded: 2, skipped: 2 });
    expect(await table.rows()).toEqual(['2|b|2', '3|back|8']);
    expect((await reconcile({ db: server.url, table: table.name })).balanced).toBe(true);
    expect(await table.load('id,lsn,op\n2,9,D\n')).toMatchObject({ deleted: 1 });
    await expect(table.load('id,v,lsn\n5,e,9\n')).rejects.toMatchObject(
      failure('COLUMN_NOT_FOUND', 'deletedWhen'),
    );
    await expect(table.load('id,v,lsn,op\n5,,9,I\n')).rejects.toMatchObject(
      failure('ROW_INVALID', 'line 2'),
    );
  });

  it('takes a text filter, and stores its column if the table has it', async () => {
    const table = fresh();
    await table.query('create table $t (id int primary key, state text)');
    await table.loadFrom(
      [
        { id: 1, state: 'a' },
        { id: 2, state: "it's" },
        { id: 3, state: null },
      ],
      { key, deletedWhen: "state = 'it''s' or state is null" },
    );
    expect(await table.rows()).toEqual(['1|a']);
  });

  it('works beside columns and a declared schema that leave its column out', async () => {
    const table = fresh();
    const metadata = {
      columns: [
        { name: 'id', type: 'int32' },
        { name: 'lsn', type: 'int64' },
      ],
    };
    await table.load('id,lsn,op,x\n1,1,I,a\n2,2,D,b\n', {
      ...feed,
      metadata,
      columns: ['id', 'lsn'],
    });
    expect(await table.rows()).toEqual(['1|1']);
  });

  it('rejects a deletion that the database refuses', async () => {
    const table = fresh();
    await table.load('id,lsn,op\n1,1,I\n2,1,I\n', feed);
    await table.query(
      'create table $t_child (id bigint references $t); insert into $t_child values (1)',
    );
    expect(await table.load('id,lsn,op\n1,2,D\n2,2,D\n', { maxRejects: 1 })).toMatchObject({
      rejected: 1,
      deleted: 1,
    });
  });

  it('closes keys in a history, where an old export changes nothing', async () => {
    const table = fresh();
    await table.load('id,v,lsn,op\n1,a,1,I\n2,b,2,I\n', {
      ...feed,
      onChange: 'history',
      asOf: '2024-01-01',
    });
    expect(
      await table.load('id,v,lsn,op\n1,,3,D\n2,c,4,U\n', { asOf: '2024-01-03' }),
    ).toMatchObject({ closed: 1, updated: 1 });
    expect(await table.load('id,v,lsn,op\n2,old,3,U\n', { asOf: '2024-01-02' })).toMatchObject({
      superseded: 1,
    });
    expect(await table.rows('select id, v, valid_to::date from $t order by 1, 2')).toEqual([
      '1|a|2024-01-03',
      '2|b|2024-01-03',
      '2|c|∅',
    ]);
  });
});

describe.skipIf(!server)('fileColumn', () => {
  it('names the file that last changed a row, and is no change itself', async () => {
    const table = fresh();
    const folder = folderOf({ 'a,"1".csv': 'id,v\n1,a\n2,b\n' });
    await table.loadFrom(folder.path, { key, fileColumn: 'source' });
    expect(await table.loadFrom(folder.put({ 'b.csv': 'id,v\n1,a\n2,c\n' }))).toMatchObject({
      unchanged: 1,
      updated: 1,
    });
    expect(await table.rows()).toEqual(['1|a|a,"1".csv', '2|c|b.csv']);
    await expect(table.load('id,v,source\n1,a,x\n')).rejects.toMatchObject(
      failure('COLUMN_UNEXPECTED', 'source'),
    );
  });
});
