import { createReadStream } from 'node:fs';
import { dirname } from 'node:path';
import { toTableSource } from '@lakekit/metadata/arrow';
import { usePostgres } from '@lakekit/testkit/vitest';
import pg from 'pg';
import { describe, expect, it } from 'vitest';
import { ingest, scanFile } from '../src/index.ts';
import { tableNameOf } from '../src/plan/table-name.ts';
import { tableIn, useFiles } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const fresh = () => tableIn(server.url, file);
const failure = (code, text = '') => ({ code, message: expect.stringContaining(text) });

async function made(definition) {
  const table = fresh();
  await table.query(
    definition.startsWith('create') ? definition : `create table $t (${definition})`,
  );
  return table;
}

describe.skipIf(!server)('an existing table', () => {
  it('keeps its types and defaults, and matches names in any case and order', async () => {
    const table = await made(
      `id int generated always as identity, "OrderId" text, ok boolean, at date default '2020-01-01'`,
    );
    await table.load('OK,order id\n1,12\nno,NA\n');
    expect(await table.rows()).toEqual(['1|12|t|2020-01-01', '2|NA|f|2020-01-01']);
  });

  it('takes a file with no header by position', async () => {
    const table = await made('n int, name text');
    await table.load('1,Ann\n2,Bo\n');
    expect(await table.rows()).toEqual(['1|Ann', '2|Bo']);
  });

  it.each([
    ['integer', '007', '12.0', '12'],
    ['integer', '1.5', '1e3', '1000'],
    ['smallint', '32768', '-32768', '-32768'],
    ['integer', '2147483648', '1999999999', '1999999999'],
    ['integer', '10000000000', '2147483647', '2147483647'],
    ['bigint', '9223372036854775808', '8999999999999999999', '8999999999999999999'],
    ['bigint', '-10000000000000000000', '-9223372036854775808', '-9223372036854775808'],
    ['numeric(5,2)', '0.005', '1.500', '1.50'],
    ['numeric(2,2)', '1.00', '0.25', '0.25'],
    ['real', '16777217', '0.1', '0.1'],
    ['double precision', '9007199254740993', '0.30000000000000004', '0.30000000000000004'],
    ['varchar(3)', 'abcd', 'ééé', 'ééé'],
    ['date', '2024-01-31 10:00', '31 Jan 2024 00:00', '2024-01-31'],
    ['date', 'today', '2024/1/5', '2024-01-05'],
    ['timestamp', '2024-01-31 10:00+05', '2024-01-31T10:00', '2024-01-31 10:00:00'],
    ['timestamp(0)', '2024-01-31 10:00:00.5', '2024-01-31 10:00:00.000', '2024-01-31 10:00:00'],
    ['time', '10:00:00+02', '1:00 PM', '13:00:00'],
    ['boolean', 'of', 'Y', 't'],
    ['uuid', 'abc', 'A'.repeat(32), 'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa'],
    ['inet', '1.2.3.400', '1.2.3.4', '1.2.3.4'],
    ['varchar(2)[]', '{abc}', '["a"]', '{a}'],
    ['numeric(3,1)[]', '{1.25}', '[1.5]', '{1.5}'],
    ['timestamp[]', '{2024-01-31T10:00+05}', '{2024-01-31,NULL}', '{"2024-01-31 00:00:00",NULL}'],
    ['interval year', '1 year 6 months', '24 months', '2 years'],
    ['interval year', '1.5', '5', '5 years'],
    ['interval year to month', 'P1Y2M3D', '1-2', '1 year 2 mons'],
    ['interval day', '48 hours', 'P2W', '14 days'],
    ['interval day to hour', '1 02:30', '1.5 days', '1 day 12:00:00'],
    ['interval minute', 'PT90S', '-1:30:00', '-01:30:00'],
    ['interval day to second(1)', '0:00:01.25', '1:02.5', '00:01:02.5'],
    ['interval', '1.01 years', '1.5 months 0.000001 s ago', '-1 mons -15 days -00:00:00.000001'],
    ['int4range', '[007,9)', '[1,5]', '[1,6)'],
    ['daterange', '[03/04/2020,)', '[2020-04-03,infinity)', '[2020-04-03,infinity)'],
    ['datemultirange', '{[2020-04-03 10:00,)}', '{(,2020-04-03),empty}', '{(,2020-04-03)}'],
    ['tsrange', '["2024-01-31 10:00+05",)', '["2024-01-31 10:00",)', '["2024-01-31 10:00:00",)'],
  ])('of %s rejects %s, and takes %s', async (type, bad, good, stored) => {
    const table = await made(`n int, v ${type}`);
    const report = await table.load(`n|v\n1|${bad}\n2|${good}\n`, { maxRejects: 1 });
    expect(report.rejects).toMatchObject([{ line: 2, column: 'v', value: bad }]);
    expect(await table.rows()).toEqual([`2|${stored}`]);
  });

  it('reads times with no offset in the zone that is named', async () => {
    const table = await made('at timestamptz');
    await table.load('at\n2024-07-01 12:00\n', { timeZone: 'Europe/Amsterdam' });
    await table.load('at\n2024-07-02 12:00\n');
    expect(await table.rows()).toEqual(['2024-07-01 10:00:00+00', '2024-07-02 10:00:00+00']);
    expect(table.warnings.map(({ code }) => code)).toEqual(['TIME_ZONE_ASSUMED']);
  });

  it('rejects a local time that the clocks skip', async () => {
    const table = await made('at timestamptz');
    const times = ['01:59:59', '02:00:00', '02:59:59', '03:00:00', '02:30:00+01'];
    const content = `at\n${times.map((time) => `2024-03-31 ${time}\n`).join('')}`;
    const report = await table.load(content, { timeZone: 'Europe/Amsterdam', maxRejects: 2 });
    expect(report.rejects).toMatchObject([
      { line: 3, reason: 'is a time that the clocks skip in Europe/Amsterdam' },
      { line: 4 },
    ]);
    expect(report.inserted).toBe(3);
  });

  it('settles whether a first row of text is the header', async () => {
    const table = await made('quark text, lepton text');
    await expect(table.load('Up,Muon\nDown,Tau\n')).rejects.toMatchObject(
      failure('LAYOUT_AMBIGUOUS', 'header: false'),
    );
    await table.load('Quark,Lepton\nDown,Tau\n');
    expect(await table.rows()).toEqual(['Down|Tau']);
  });

  it('changes only with evolve', async () => {
    const table = await made('n smallint, s varchar(2)');
    await expect(table.load('n,s,x\n1,a,b\n')).rejects.toMatchObject(
      failure('COLUMN_UNEXPECTED', 'evolve'),
    );
    await table.load('n,s,x\n99999,abc,b\n', { evolve: true });
    expect(await table.types()).toEqual({ n: 'bigint', s: 'text', x: 'text' });
  });

  it('is loaded under row-level security, in partitions and past triggers', async () => {
    const table = await made(`create table $t (n int) partition by range (n);
      create table $t_low partition of $t for values from (0) to (10);
      create function $t_odd() returns trigger language plpgsql as
        'begin return case when new.n % 2 = 1 then new end; end';
      create trigger odd before insert on $t for each row execute function $t_odd()`);
    expect(await table.load('n\n1\n2\n')).toMatchObject({ read: 2, inserted: 1, skipped: 1 });
    await table.query(`alter table $t enable row level security, force row level security;
      create policy everyone on $t using (true)`);
    expect(await table.load('n\n3\n11\n', { maxRejects: 1 })).toMatchObject({
      inserted: 1,
      rejected: 1,
    });
    expect(await table.rows()).toEqual(['1', '3']);
  });

  it('is never taken for a staging, raw or aggregate table', async () => {
    for (const suffix of ['staging', 'raw', 'aggregate']) {
      const table = await made(`create table $t_${suffix} as select 1 as mine`);
      await expect(table.load('a\n1\n', { aggregate: {} })).rejects.toMatchObject(
        failure('TABLE_CONFLICT'),
      );
      expect(await table.rows(`select *, to_regclass('$t') from $t_${suffix}`)).toEqual(['1|∅']);
    }
  });
});

describe.skipIf(!server)('a table of our making', () => {
  it('gains columns and safe widenings, but never turns into text', async () => {
    const table = fresh();
    await table.load('n,day,kept\n1,2024-01-31,1\n', { types: { kept: 'integer' } });
    await table.load('n,day,kept,more\n1.5,2024-02-01 10:00,2,x\n');
    expect(await table.types()).toEqual({
      n: 'numeric',
      day: 'timestamp without time zone',
      kept: 'integer',
      more: 'text',
    });
    for (const row of ['abc,,1,', '007,,1,', '1,,1.5,']) {
      await expect(table.load(`n,day,kept,more\n${row}\n`)).rejects.toMatchObject({
        code: 'ROW_INVALID',
      });
    }
  });

  it('keeps the values of a column that the file lacks, and stops at a likely rename', async () => {
    const table = fresh();
    await table.load('id,name,city\n1,Ann,Oslo\n', { key: ['id'] });
    await table.load('id,name\n1,Anna\n');
    expect(await table.rows()).toEqual(['1|Anna|Oslo']);
    const renamed = 'id,name,town\n1,Anna,Rome\n';
    await expect(table.load(renamed)).rejects.toMatchObject(
      failure('COLUMN_RENAMED', "map: { town: 'city' }"),
    );
    await table.load(renamed, { map: { town: 'city' } });
    await table.load(renamed, { map: { town: 'town' } });
    expect(await table.rows()).toEqual(['1|Anna|Rome|Rome']);
  });

  it('follows a declared schema, with its key', async () => {
    const table = fresh();
    const columns = [
      { name: 'Id', type: 'int32' },
      { name: 'price', type: 'decimal128(5,2)', nullable: false },
    ];
    await table.load('price,id\n1,1\n2,1\n', { metadata: { columns, primary_key: ['Id'] } });
    expect([await table.types(), await table.rows()]).toEqual([
      { Id: 'integer', price: 'numeric(5,2)' },
      ['1|2.00'],
    ]);
  });

  it('takes names and values that look like SQL as text', async () => {
    const table = fresh();
    const name = `x"; drop table y; --`;
    await table.load(`id,"it's ""a"");"\n1,'); drop --\n`, {
      table: name,
      key: ['id'],
      aggregate: {},
    });
    expect(await table.rows('select * from "x""; drop table y; --"')).toEqual(["1|'); drop --"]);
    await expect(
      table.load('a\n1\n', { types: { a: 'int); drop table y; --' } }),
    ).rejects.toMatchObject({ code: 'TYPE_INVALID' });
  });

  it('is refused if a row cannot fit a page', async () => {
    const names = Array.from({ length: 1100 }, (_, n) => `c${n}`);
    const loading = fresh().load(`${names}\n${names.map(() => 5)}\n`);
    await expect(loading).rejects.toMatchObject({ code: 'TABLE_TOO_WIDE' });
  });
});

describe('the name of a table', () => {
  it.each([
    ['in/Sales Report.CSV.gz', 'sales_report'],
    ['spend-2019.csv', 'spend_2019'],
  ])('for %s is %s', (path, name) => {
    expect(tableNameOf([path])).toBe(name);
  });

  it.each([
    'sales_2024-01-31.csv',
    'sales20240131.csv',
    'sales-2024-01.csv',
    '31.01.2024 sales.csv',
    'sales Jan 2024.csv',
    '-',
  ])('must be given for %s', (path) => expect(() => tableNameOf([path])).toThrow('option table'));
});

describe.skipIf(!server)('other inputs', () => {
  it('JSON Lines keeps digits, strings and what is nested', async () => {
    const table = fresh();
    const lines = [
      '{"Id":9007199254740993,"code":"007","on":"2024-01-31","doc":{"a":[1.10]},"any":1}',
      '',
      '{"Id":2,"code":"a\\tb\\u00e9\\\\","any":"x","late":true}',
      '{"Id":3,"junk":oops}',
      '{"Id":4,"code":""}',
    ];
    const report = await table.loadFrom(file(lines.join('\n'), 'data.jsonl'), { maxRejects: 1 });
    expect(report.rejects).toMatchObject([{ line: 4, record: lines[3] }]);
    expect(await table.types()).toEqual({
      id: 'bigint',
      code: 'text',
      on: 'date',
      doc: 'jsonb',
      any: 'text',
      late: 'boolean',
    });
    expect(await table.rows()).toEqual([
      '2|a\tbé\\|∅|∅|x|t',
      '4||∅|∅|∅|∅',
      '9007199254740993|007|2024-01-31|{"a": [1.10]}|1|∅',
    ]);
    expect(await table.rows('select record from $t_raw where line = 3')).toEqual([lines[2]]);
  });

  it('a JSON string stays a string in a json column', async () => {
    const table = await made('n int, doc jsonb');
    await table.loadFrom(
      file('{"n":1,"doc":"12"}\n{"n":2,"doc":12}\n{"n":3,"doc":""}\n', 'data.jsonl'),
    );
    expect(await table.rows()).toEqual(['1|"12"', '2|12', '3|""']);
  });

  it('plain objects keep their values', async () => {
    const table = fresh();
    const at = new Date('2024-01-31T10:00:00Z');
    const rows = [
      {
        id: 1n,
        text: ' NA\n',
        n: 0.1,
        at,
        tags: ['a"b', 'c\n'],
        bytes: Uint8Array.of(1, 92),
        doc: { a: 1 },
      },
      { id: 2n, text: '', n: Number.NaN },
    ];
    await table.loadFrom(rows, { key: ['id'] });
    expect(await table.rows()).toEqual([
      '1| NA\n|0.1|2024-01-31 10:00:00+00|{"a\\"b","c\n"}|\\x015c|{"a": 1}',
      '2||NaN|∅|∅|∅|∅',
    ]);
    expect(await table.loadFrom(rows)).toMatchObject({ unchanged: 2 });
    expect(await table.loadFrom([], {})).toMatchObject({ read: 0 });
  });

  it('a table source is checked against the table like a file', async () => {
    const table = await made('n numeric(3,1)');
    await expect(table.loadFrom(scanFile(file('n\n1.5\n1.25\n')))).rejects.toMatchObject({
      details: { line: 2, value: '1.25' },
    });
  });

  it('a folder, a byte stream and a pool of one connection do', async () => {
    const path = file('n\n1\n');
    const pool = new pg.Pool({ connectionString: server.url, max: 1 });
    const table = fresh();
    await table.loadFrom(dirname(path));
    await ingest(createReadStream(path), { db: pool, table: table.name, force: true, jobs: 4 });
    await pool.end();
    expect(await table.rows()).toEqual(['1', '1']);
  });
});

it.skipIf(!server)(
  'refuses times of a zone for a column that has none, unless it is UTC',
  async () => {
    const table = fresh();
    await table.query('create table $t (at timestamp)');
    const timesIn = (zone) =>
      toTableSource([{ at: new Date('2027-01-01T10:00:00Z') }], {
        types: { at: `timestamp(ms, ${zone})` },
      });
    await table.loadFrom(await timesIn('UTC'));
    await expect(table.loadFrom(await timesIn('Asia/Tokyo'))).rejects.toMatchObject(
      failure('SCHEMA_MISMATCH', 'times with an offset'),
    );
    expect(await table.rows()).toEqual(['2027-01-01 10:00:00']);
  },
);
