import { renameSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { usePostgres } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { reconcile } from '../src/index.ts';
import { failure, tableIn, useFiles, useFolders } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const folderOf = useFolders();
const fresh = () => tableIn(server.url, file);

const lines = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, at) => `${from + at},text ${from + at}\n`).join('');
const rows = (to) => `id,note\n${lines(1, to)}`;
const summary = 'select count(*), count(distinct id) from $t';

describe.skipIf(!server)('an appended file that has grown', () => {
  it.each([
    ['a.csv', 'id,v\n1,a\n', '2,b\n'],
    ['a.csv', 'id,v\r\n1,a', '\r\n2,b'],
    ['a.csv', 'Title\n\nid,v\n1,"a"\n\n', '2,b\n'],
    ['a.jsonl', '{"id":1,"v":"a"}\n\n', '{"id":2,"v":"b"}\n'],
  ])('adds only its new records: %s, %j', async (name, old, more) => {
    for (const encode of [
      (text) => text,
      gzipSync,
      (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    ]) {
      const table = fresh();
      const folder = folderOf({ [name]: encode(old) });
      await table.loadFrom(folder.at(name));
      expect(await table.loadFrom(folder.put({ [name]: encode(old + more) }))).toMatchObject({
        read: 1,
        inserted: 1,
      });
      expect(await table.rows()).toEqual(['1|a', '2|b']);
      expect(await reconcile({ db: server.url, table: table.name })).toMatchObject({
        rawRecords: 1,
        balanced: true,
      });
    }
  });

  it('does so for a large file, again and again, with the lines that the rows have', async () => {
    const table = fresh();
    for (const count of [40_000, 40_001, 90_000]) await table.load(rows(count));
    expect(await table.rows(summary)).toEqual(['90000|90000']);
    expect(await table.rows('select count(*), max(line) from $t_raw')).toEqual(['90000|90001']);
  });

  it('does so for a JSON document', async () => {
    const table = fresh();
    await table.loadFrom(file('[{"id":1}]', 'a.json'));
    await table.loadFrom(file('[{"id":1},{"id":2}]', 'a.json'));
    expect(await table.rows()).toEqual(['1', '2']);
  });

  it('is known under a new name, and beside its older copy', async () => {
    const table = fresh();
    const folder = folderOf({ 'b.csv': rows(3), 'a.csv': rows(5) });
    await table.loadFrom(folder.path);
    renameSync(folder.at('a.csv'), folder.at('c.csv'));
    await table.loadFrom(folder.put({ 'c.csv': rows(9) }));
    expect(await table.rows(summary)).toEqual(['9|9']);
  });

  it.each([
    ['corrected', rows(12).replace('text 9', 'nine')],
    ['corrected in its first row', rows(12).replace('text 1', 'one')],
    ['reordered', `id,note\n${lines(5, 12)}${lines(1, 4)}`],
    ['shortened', rows(4)],
  ])('stops the load if it was %s', async (_, content) => {
    const table = fresh();
    await table.load(rows(2));
    await table.load(rows(10));
    await expect(table.load(content)).rejects.toMatchObject(
      failure('FILE_OVERLAPS', 'key', "mode: 'replace'", 'force'),
    );
    expect(await table.rows(summary)).toEqual(['10|10']);
    expect((await table.load(content, { force: true })).status).toBe('loaded');
  });

  it('stops the load if its old content ended inside a record', async () => {
    const table = fresh();
    await table.load('id,amount\n1,5\n2,12');
    await expect(table.load('id,amount\n1,5\n2,12345\n')).rejects.toMatchObject(
      failure('FILE_OVERLAPS', 'cut off'),
    );
  });

  it('is not mistaken for new rows under an old name, or for a like start under another', async () => {
    const table = fresh();
    await table.load('id,note\n');
    await table.load(rows(4));
    await table.load(`id,note\n${lines(5, 8)}`);
    await table.loadFrom(file(`${rows(3)}${lines(9, 10)}`, 'other.csv'));
    expect(await table.rows(summary)).toEqual(['13|10']);
  });
});

describe.skipIf(!server)('a file that is cut off', () => {
  it('does not replace a much larger table', async () => {
    const table = fresh();
    await table.load(rows(1000));
    const cut = rows(4).slice(0, -3);
    await expect(table.load(cut, { mode: 'replace' })).rejects.toMatchObject(
      failure('REMOVAL_REFUSED', 'no line end'),
    );
    expect(await table.rows(summary)).toEqual(['1000|1000']);
    await table.load(rows(900).trimEnd(), { mode: 'replace' });
    expect(await table.load(rows(4), { mode: 'replace' })).toMatchObject({
      inserted: 4,
      deleted: 900,
    });
  });

  it('stops the second night too, and when two files are cut off', async () => {
    const table = fresh();
    const folder = folderOf({ 'a.csv': 'id,n\n1,10\n' });
    await table.loadFrom(folder.path);
    for (const cut of [{ 'b.csv': 'id,n\n2,2' }, { 'c.csv': 'id,n\n3,3' }]) {
      await expect(table.loadFrom(folder.put(cut))).rejects.toMatchObject(failure('FILE_CUT_OFF'));
    }
    expect(await table.rows()).toEqual(['1|10']);
  });

  it('stops a first load of two files only if their names show one export job', async () => {
    const [whole, unended] = ['id,n\n1,10\n', 'id,n\n2,2'];
    const daily = folderOf({ 's-2024-01-01.csv': whole, 's-2024-01-02.csv': unended });
    await expect(fresh().loadFrom(daily.path)).rejects.toMatchObject(
      failure('FILE_CUT_OFF', 's-2024-01-02.csv'),
    );
    const unlike = folderOf({ 'export.csv': whole, 'typed.csv': unended });
    expect(await fresh().loadFrom(unlike.path)).toMatchObject({ inserted: 2 });
  });

  it('stops the load of a folder whose other files all end with a line end', async () => {
    const table = fresh();
    const folder = folderOf({ 'a.csv': 'id,n\n1,10\n', 'b.csv': 'id,n\n2,20\n' });
    await table.loadFrom(folder.path);
    await expect(table.loadFrom(folder.put({ 'c.csv': 'id,n\n3,3' }))).rejects.toMatchObject(
      failure('FILE_CUT_OFF', 'c.csv'),
    );
    await table.loadFrom(folder.put({ 'c.csv': 'id,n\n3,30\n' }));
    expect(await table.rows()).toEqual(['1|10', '2|20', '3|30']);
  });
});
