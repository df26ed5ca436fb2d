import { parseType, printType } from '@lakekit/metadata';
import { runPython } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { glueType } from '../src/convert/glue-type.ts';
import { parsePythonList, printPythonList } from '../src/convert/python-list.ts';
import { GlueConverter } from '../src/index.ts';
import { parseHiveType } from '../src/pull/hive-type.ts';
import { columns, failure, schema } from './schemas.ts';

const python = await usePython();
const SEEDED = { seed: 7, numRuns: 300 };
const read = (text) => printType(parseHiveType(text, 'c'));

describe('Hive types', () => {
  it.each([
    [' VarChar ( 20 ) ', 'string'],
    ['DOUBLE  PRECISION', 'float64'],
    ['numeric(7)', 'decimal128(7,0)'],
    ['map<int, decimal(12,2)>', 'map_<int32,decimal128(12,2)>'],
    [
      'STRUCT <Id :INT,\n b: Array< struct<c:date,d:char(1)> > >',
      'struct<Id:int32,b:large_list<struct<c:date64,d:string>>>',
    ],
    [
      "struct<`a:b`:int COMMENT 'x, \\'y>', first name:string>",
      'struct<"a:b":int32,first name:string>',
    ],
    ['timestamp with local time zone', 'timestamp(ms, UTC)'],
  ])('reads %j', (text, expected) => expect(read(text)).toBe(expected));

  it.each([
    '',
    'array',
    'array<int',
    'int,',
    'map<int>',
    'decimal(39,0)',
    'uniontype<int>',
    'array<'.repeat(9999),
  ])('refuses bad type %# and names the column', (text) =>
    expect(() => read(text)).toThrow(failure('TYPE_UNSUPPORTED', 'Column "c"')),
  );

  it('reads back what it writes, in any case and spacing', () => {
    const leaf = fc.constantFrom(
      'bool',
      'int8',
      'int64',
      'float32',
      'string',
      'binary',
      'date64',
      'timestamp(ms)',
      'decimal128(9,3)',
    );
    const names = fc.uniqueArray(fc.constantFrom('a', 'map', 'array', 'struct', 'comment', '_1'), {
      minLength: 1,
      maxLength: 3,
    });
    const { type } = fc.letrec((tie) => ({
      type: fc.oneof(
        { maxDepth: 4 },
        leaf,
        tie('type').map((item) => `large_list<${item}>`),
        fc.tuple(leaf, tie('type')).map((pair) => `map_<${pair}>`),
        fc
          .tuple(names, tie('type'))
          .map(([keys, item]) => `struct<${keys.map((key) => `${key}:${item}`)}>`),
      ),
    }));
    const property = fc.property(type, fc.constantFrom('', ' ', '\t\n'), (text, space) => {
      const hive = glueType(parseType(text), { column: 'c', warn: () => {} });
      const loose = hive.toUpperCase().replace(/[<>(),:]/g, `${space}$&${space}`);
      expect(read(hive)).toBe(text);
      expect(read(loose).toLowerCase()).toBe(text);
    });
    fc.assert(property, SEEDED);
  });
});

const awkward = fc.string({
  unit: fc.constantFrom(...'a\'"\\ ,[]\n\t\u0001\u007f\u00a0\u2028é日😀'),
});

describe('a Python list', () => {
  it('reads back as it was written', () => {
    const lists = fc.array(fc.oneof(awkward, fc.string({ unit: 'binary' })));
    fc.assert(
      fc.property(lists, (items) => {
        expect(parsePythonList(printPythonList(items))).toEqual(items);
      }),
      SEEDED,
    );
  });

  it('is read with either quote, any spacing and a final comma, and nothing else is', () => {
    expect(parsePythonList(` [ "a" ,u'b', ] `)).toEqual(['a', 'b']);
    for (const text of ['a', "'a'", "('a',)", '[a]', '[1]', "['a' 'b']", "['a'] x", '[,]']) {
      expect(parsePythonList(text), text).toBeUndefined();
    }
  });

  it.skipIf(!python)('is spelt as Python spells it', async () => {
    const lists = fc.sample(fc.array(awkward), SEEDED);
    expect(lists.map(printPythonList)).toEqual(
      await runPython('result = [repr(x) for x in args]', lists),
    );
  });
});

describe('Athena DDL', () => {
  const ddl = (fields, settings?) => new GlueConverter(settings).generateDdl(schema(fields));

  it('has every part of the table, and a location that ends in a slash', () => {
    const fields = {
      file_format: 'csv',
      description: 'Two\nlines',
      table_location: 's3://bucket/trips',
      columns: [
        { name: 'order', type: 'struct<from:string>', description: "it's" },
        ...columns({ day: 'date32' }),
      ],
      partitions: ['day'],
    };
    expect(ddl(fields, { csv: { sep: '\u0001' } })).toBe(
      String.raw`CREATE EXTERNAL TABLE ´travel´.´trips´ (
  ´order´ struct<´from´:string> COMMENT 'it\'s'
)
COMMENT 'Two\nlines'
PARTITIONED BY (
  ´day´ date
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES (
  'field.delim' = '\001',
  'escape.delim' = '\\'
)
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION 's3://bucket/trips/'
TBLPROPERTIES (
  'classification' = 'csv'
);`.replaceAll('´', '`'),
    );
  });

  it.skipIf(!python)('keeps names and comments as text, by the judgement of sqlglot', async () => {
    const texts = ["x'); DROP TABLE t; --", 'a`b', 'ends in \\', 'say "hi"', '日本 😀'];
    const statement = ddl({
      columns: texts.map((text) => ({ name: text, type: 'bool', description: text })),
    });
    const script = `
      import sqlglot
      from sqlglot import exp
      [create] = sqlglot.parse(args, read="hive")
      result = [[c.name, c.find(exp.CommentColumnConstraint).name] for c in create.this.expressions]`;
    expect(await runPython(script, statement)).toEqual(texts.map((text) => [text, text]));
  });

  it('is refused where Athena would refuse it', () => {
    expect(() => ddl({ partitions: ['id', 'city'] })).toThrow(
      failure('LIMIT_EXCEEDED', 'no column'),
    );
    const glue_table_properties = { big: 'x'.repeat(300_000) };
    expect(() => ddl({ glue_table_properties })).toThrow(failure('LIMIT_EXCEEDED', '262144'));
  });
});
