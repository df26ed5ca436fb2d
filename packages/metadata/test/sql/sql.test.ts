import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { batchFromRows, PreciseDate } from '../../src/arrow/index.ts';
import { Metadata, parseType, printType } from '../../src/index.ts';
import {
  createTable,
  createTableScript,
  fromSqlType,
  identifier,
  identifiers,
  join,
  literal,
  loadCopyEncoder,
  sourceToCopyText,
  sql,
  sqlType,
  toSqlType,
  trustedSql,
} from '../../src/sql/index.ts';

const withCode = (code) => expect.objectContaining({ code });
const schemaOf = (types, rest = {}) =>
  Metadata.fromDict({
    columns: Object.entries(types).map(([name, type]) => ({ name, type })),
    ...rest,
  });

describe('a statement', () => {
  it('numbers the values of nested pieces, and quotes names', () => {
    const conditions = join([sql`a = ${"x' or 1=1"}`, sql`b in (${join([1n, null])})`], sql` and `);
    const statement = sql`select ${identifiers(['a"', 'b'], 't')} from ${identifier('s', 't')} where ${conditions}`;
    expect(statement.toQuery()).toEqual({
      text: 'select "t"."a""", "t"."b" from "s"."t" where a = $1 and b in ($2, $3)',
      values: ["x' or 1=1", '1', null],
    });
  });

  it('writes backslashes as each dialect reads them', () => {
    const statement = sql`select ${"it's \\"}, ${new Uint8Array([255])}`;
    expect(statement.toText('postgres')).toBe(String.raw`select E'it''s \\', E'\\xff'`);
    expect(statement.toText('redshift')).toBe(String.raw`select 'it''s \\', from_hex('ff')`);
  });

  it('lets neither a negative number nor a trailing comment swallow what follows', () => {
    expect(sql`1-${literal(-1)} + (${trustedSql('a -- note')})`.toQuery().text).toBe(
      '1- -1 + (a -- note\n)',
    );
  });

  it.each([undefined, {}, 'a\0', '\ud800', new Date(Number.NaN), new PreciseDate(0, 1)])(
    'refuses the value %o',
    (value) => {
      expect(() => sql`${value}`.toQuery()).toThrow(withCode('VALUE_INVALID'));
    },
  );

  it.each(['', 'a\0', '€'.repeat(22)])('refuses the name %j', (name) => {
    expect(() => identifier(name)).toThrow(withCode('IDENTIFIER_INVALID'));
  });
});

describe('types', () => {
  it.each([
    ['int8', 'smallint', 'smallint'],
    ['uint16', 'integer', 'integer'],
    ['uint32', 'bigint', 'bigint'],
    ['uint64', 'numeric(20,0)', 'numeric(20,0)'],
    ['float16', 'real', 'real'],
    ['null', 'text', 'varchar(65535)'],
    ['binary(4)', 'bytea', 'varbyte(1024000)'],
    ['timestamp(s, Asia/Tokyo)', 'timestamptz', 'timestamptz'],
    ['list<date64>', 'date[]', 'super'],
    ['list<list<bool>>', 'jsonb', 'super'],
  ])('stores %s as %s, and on Redshift as %s', (type, postgres, redshift) => {
    expect(toSqlType(parseType(type), 'postgres')).toBe(postgres);
    expect(toSqlType(parseType(type), 'redshift')).toBe(redshift);
  });

  it.each([
    [' INT4 ', 'int32'],
    ['Double  Precision', 'float64'],
    ['float(24)', 'float32'],
    ['decimal (10, 2)', 'decimal128(10,2)'],
    ['numeric', 'string'],
    ['numeric(39,0)', 'string'],
    ['numeric(3,-2)', 'string'],
    ['timestamp(3) with time zone', 'timestamp(ms, UTC)'],
    ['time(0) without time zone', 'time32(s)'],
    ['time with time zone', 'string'],
    ['character varying(9)[]', 'list<string>'],
    ['gis.geometry(Point,4326)', 'string'],
    ['größe', 'string'],
  ])('reads %s as %s', (text, type) => {
    expect(printType(fromSqlType(text))).toBe(type);
  });

  it.each(['', 'int; drop table t', 'int primary key', 'int, b int', 'numeric(1--)', '"a" "b"'])(
    'refuses %j, which is more or less than a type',
    (text) => {
      expect(() => sqlType(text)).toThrow(withCode('TYPE_INVALID'));
    },
  );
});

describe('create table', () => {
  it('has the keys, the comments and, on Redshift, room for four bytes a character', () => {
    const metadata = schemaOf({ id: 'int64', tag: 'string' }, { name: 't', primary_key: ['id'] });
    const described = metadata.updateColumn('tag', { maxLength: 10, description: 'a\\b' });
    expect(createTableScript(described, { dialect: 'redshift' }).split('\n')).toEqual([
      'create table "t" (',
      '  "id" bigint not null,',
      '  "tag" varchar(40),',
      '  primary key ("id")',
      ');',
      String.raw`comment on column "t"."tag" is 'a\\b';`,
      '',
    ]);
  });

  it.each([
    [['xmin'], 'postgres', 'a system column'],
    [['OID'], 'redshift', 'a system column'],
    [[], 'postgres', 'has 0 columns'],
    [Array.from({ length: 1601 }, (_, at) => `c${at}`), 'postgres', 'has 1601 columns'],
  ])('refuses columns that the server would (%#)', (names, dialect, cause) => {
    const metadata = Metadata.fromDict({
      name: 't',
      columns: names.map((name) => ({ name, type: 'bool' })),
    });
    expect(() => createTable(metadata, { dialect })).toThrow(cause);
  });

  it('needs a name', () => {
    expect(() => createTable(schemaOf({ a: 'bool' }), { dialect: 'postgres' })).toThrow(
      'has no name',
    );
  });
});

describe('COPY text', async () => {
  const encode = await loadCopyEncoder();
  const textOf = (metadata, rows, options = {}) =>
    Buffer.from(encode(metadata, batchFromRows(metadata, rows), options)).toString();

  it('is one line a row, after the leading values and the row number', () => {
    const metadata = schemaOf({ a: 'string', b: 'list<int32>' });
    const rows = [{ a: 'C:\\new\t\r\n\\.', b: [1, null] }, { a: '' }];
    const options = { leading: ['x\t', null], numbered: true, rowsBefore: 10 };
    expect(
      textOf(metadata, rows, options)
        .split('\n')
        .map((line) => line.split('\t')),
    ).toEqual([
      ['x\\t', '\\N', '11', String.raw`C:\\new\t\r\n\\.`, '{"1",NULL}'],
      ['x\\t', '\\N', '12', '', '\\N'],
      [''],
    ]);
    expect(textOf(metadata, [{ b: [1, null] }], { listsAsJson: true })).toBe('\\N\t[1,null]\n');
  });

  it.each([
    ['string', 'a\0b', 'NUL'],
    ['list<string>', ['\0'], 'NUL'],
    ['struct<s:string>', { s: '\\\0' }, 'NUL'],
    ['timestamp(ns)', '2020-01-01T00:00:00.000000001', 'nanoseconds'],
    ['list<time64(ns)>', ['00:00:00.0000001'], 'nanoseconds'],
    ['date32', new Date('-004713-11-23'), 'calendar'],
  ])('refuses a %s that PostgreSQL would alter or refuse, by row and column', (type, b, cause) => {
    const write = () =>
      textOf(schemaOf({ a: 'bool', b: type }), [{}, { b }], { rowsBefore: 5, numbered: true });
    expect(write).toThrow(new RegExp(`^Row 7, column "b": .*${cause}`));
  });

  // Stored hashes of rows are taken over this text, so it may never change.
  it('writes doubles, decimals, timestamps and text in their one form', () => {
    const types = { f: 'float64', d: 'decimal128(20,3)', t: 'timestamp(ns)', s: 'string' };
    const short = fc.tuple(fc.maxSafeInteger(), fc.nat(16), fc.nat(8));
    const row = fc.record({
      f: fc.oneof(
        fc.double(),
        short.map(([digits, kept, scale]) => (digits % 10 ** kept) / 10 ** scale),
      ),
      d: fc.stringMatching(/^-?(0\.[0-9]{2}[1-9]|[1-9][0-9]{0,16}\.[0-9]{3})$/),
      t: fc
        .tuple(fc.integer({ min: -9e12, max: 9e12 }), fc.integer({ min: 100, max: 999 }))
        .map(([millis, micros]) => new Date(millis).toISOString().replace('Z', micros)),
      s: fc.string({ unit: fc.constantFrom(...'aé東\\') }),
    });
    const lineOf = ({ f, d, t, s }) =>
      `${Object.is(f, -0) ? '-0' : f}\t${d}\t${t.replace('T', ' ')}\t${s.replaceAll('\\', '\\\\')}\n`;
    const property = fc.property(fc.array(row), (rows) => {
      expect(textOf(schemaOf(types), rows)).toBe(rows.map(lineOf).join(''));
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });

  it('refuses bytes that are not UTF-8', () => {
    const metadata = schemaOf({ a: 'string' });
    const batch = batchFromRows(metadata, [{ a: 'x' }, { a: 'y' }]);
    batch.data.children[0].values[1] = 0x92;
    expect(() => encode(metadata, batch, { label: 'a.parquet' })).toThrow(
      /^a.parquet, row 2.*UTF-8/,
    );
  });

  it('leaves a large batch in pieces, numbered throughout', async () => {
    const metadata = schemaOf({ a: 'int32' });
    const rows = Array.from({ length: 250_000 }, (_, at) => ({ a: at % 7 === 0 ? null : -at }));
    const source = { metadata, batches: Readable.from([batchFromRows(metadata, rows)]) };
    const pieces = [];
    for await (const piece of sourceToCopyText(source, { numbered: true })) pieces.push(piece);
    const expected = rows.map(({ a }, at) => `${at + 1}\t${a ?? '\\N'}\n`).join('');
    expect([pieces.length, Buffer.concat(pieces).toString() === expected]).toEqual([3, true]);
  });
});
