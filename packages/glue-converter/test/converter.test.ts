import { randomBytes } from 'node:crypto';
import { outputOf } from '@lakekit/testkit';
import { describe, expect, it } from 'vitest';
import { GlueConverter } from '../src/index.ts';
import { columns, failure, schema, warningLog } from './schemas.ts';

function convert(fields, settings = {}, options = {}) {
  const log = warningLog();
  const converter = new GlueConverter({ ...settings, onWarning: log.onWarning });
  const { TableInput: table, DatabaseName: database } = converter.generateFromMeta(
    schema(fields),
    options,
  );
  return { ...log, database, table, storage: table.StorageDescriptor };
}

const withType = (type) => convert({ columns: columns({ value: type }) });

describe('types', () => {
  it.each([
    ['struct< a : int8 , b : list< string > >', 'struct<a:tinyint,b:array<string>>'],
    ['list<struct<a: decimal128(12, 2)>>', 'array<struct<a:decimal(12,2)>>'],
    ['map_<int32, decimal128(12, 0)>', 'map<int,decimal(12,0)>'],
    ['struct<list:bool,struct:date32>', 'struct<list:boolean,struct:date>'],
    ['timestamp(us, UTC)', 'timestamp'],
  ])('writes %s with no spaces and no warning', (type, expected) => {
    expect(withType(type)).toMatchObject({
      storage: { Columns: [{ Type: expected }] },
      warnings: [],
    });
  });

  it.each([
    ['uint32', 'bigint', 'TYPE_LOSSY'],
    ['float16', 'float', 'TYPE_LOSSY'],
    ['timestamp(ms, +01:00)', 'timestamp', 'TYPE_LOSSY'],
    ['struct<a-b:bool>', 'struct<a-b:boolean>', 'FIELD_NAME_UNUSUAL'],
  ])('warns of %s unless told not to', (type, expected, code) => {
    const warnings = [{ code, message: expect.stringContaining('"value"') }];
    expect(withType(type)).toMatchObject({ storage: { Columns: [{ Type: expected }] }, warnings });
    expect(
      convert({ columns: columns({ value: type }) }, { ignoreWarnings: true }).warnings,
    ).toEqual([]);
  });

  it.each([
    'uint64',
    'list<time64(us)>',
    'null',
    'struct<null>',
    'struct<a:bool,A:bool>',
    'struct<"a:int,b":bool>',
    'map_<list<int8>,bool>',
  ])('refuses %s and names the column', (type) => {
    expect(() => withType(type)).toThrow(failure('TYPE_UNSUPPORTED', 'Column "value"'));
  });
});

describe('formats', () => {
  it.each([
    ['csv', {}, 'LazySimpleSerDe', { 'field.delim': ',', 'escape.delim': '\\' }],
    [
      'csv',
      { csv: { serde: 'open', sep: ';', escapeChar: '' } },
      'OpenCSVSerde',
      { 'serialization.format': '1', separatorChar: ';', quoteChar: '"' },
    ],
    ['jsonl', {}, 'hcatalog.data.JsonSerDe', { paths: 'id,city' }],
    ['json', { json: { serde: 'openx' } }, 'openx.data.jsonserde.JsonSerDe', { paths: 'id,city' }],
    ['parquet', {}, 'ParquetHiveSerDe', { 'serialization.format': '1' }],
    ['orc', {}, 'OrcSerde', { 'serialization.format': '1' }],
  ])('sets the SerDe of %s with %j', (format, settings, library, Parameters) => {
    expect(convert({ file_format: format }, settings).storage.SerdeInfo).toEqual({
      SerializationLibrary: expect.stringContaining(library),
      Parameters,
    });
  });

  it("writes the header count as an integer, and keeps one converter's options from another", () => {
    const parametersOf = (settings) =>
      convert({ file_format: 'csv' }, settings).storage.SerdeInfo.Parameters;
    expect(parametersOf({ csv: { skipHeader: true } })['skip.header.line.count']).toBe('1');
    expect(parametersOf({})).not.toHaveProperty(['skip.header.line.count']);
  });

  it("fills in what a schema's glue_storage leaves out", () => {
    const glue_storage = { serde_parameters: { 'field.delim': '|' } };
    const usual = convert({ file_format: 'csv' }, { csv: { sep: '|', escapeChar: '' } }).storage;
    expect(usual).toMatchObject(convert({ file_format: 'csv', glue_storage }).storage);
    expect(() => convert({ file_format: 'cvs', glue_storage })).toThrow(
      failure('FORMAT_UNSUPPORTED', '"csv"'),
    );
  });

  it('refuses a glue_storage that is misspelt or of another format, and says when it overrides options', () => {
    const glue_storage = { serde: 'org.apache.hadoop.hive.serde2.OpenCSVSerde' };
    expect(() => convert({ glue_storage })).toThrow(failure('FORMAT_UNSUPPORTED', 'reads csv'));
    expect(() => convert({ glue_storage: { sered: '' } })).toThrow(
      failure('SCHEMA_INVALID', '"serde"'),
    );
    expect(convert({ file_format: 'csv', glue_storage }, { csv: { sep: ';' } }).codes()).toEqual([
      'OPTION_UNUSED',
    ]);
  });

  it.each([[{ csv: { seperator: ';' } }], [{ default_db_name: 'x' }], [{ csv: { sep: '||' } }]])(
    'refuses the options %j',
    (settings) => expect(() => new GlueConverter(settings)).toThrow(failure('OPTION_INVALID')),
  );
});

describe('the table', () => {
  it('takes its target from the call, then the schema, then the defaults', () => {
    const defaults = { defaultDbName: 'fallback', defaultDbBasePath: 's3://base' };
    const bare = { database_name: undefined, table_location: undefined };
    const target = ({ database, storage }) => [database, storage.Location];
    expect(target(convert({}, defaults, { databaseName: 'a', tableLocation: 's3://a/' }))).toEqual([
      'a',
      's3://a/',
    ]);
    expect(target(convert({}, defaults))).toEqual(['travel', 's3://bucket/trips/']);
    expect(target(convert(bare, defaults))).toEqual(['fallback', 's3://base/trips']);
    expect(() => convert(bare)).toThrow(failure('DATABASE_MISSING'));
    expect(() => convert(bare, { defaultDbName: 'a' })).toThrow(failure('LOCATION_MISSING'));
  });

  it('orders its partition keys as the partitions are', () => {
    const fields = {
      columns: columns({ month: 'int8', id: 'int64', year: 'int16' }),
      partitions: ['year', 'month'],
    };
    const { table, storage } = convert(fields);
    expect(table.PartitionKeys.map(({ Name }) => Name)).toEqual(['year', 'month']);
    expect(storage.Columns.map(({ Name }) => Name)).toEqual(['id']);
  });

  it('skips reserved properties with a warning that cannot be silenced', () => {
    const glue_table_properties = { owner: 'ops', recordCount: '3', primary_key: "['city']" };
    const { table, codes } = convert(
      { primary_key: ['id'], glue_table_properties },
      { ignoreWarnings: true },
    );
    expect(table.Parameters).toEqual({
      classification: 'parquet',
      primary_key: "['id']",
      owner: 'ops',
    });
    expect(codes()).toEqual(['PROPERTY_RESERVED', 'PROPERTY_RESERVED']);
  });

  it('fits comments and the description to what Glue takes, without splitting a character', () => {
    const { table, storage, codes } = convert({
      description: 'd'.repeat(3000),
      columns: [{ name: 'id', type: 'int64', description: `a\r\nb ${'😀'.repeat(200)}` }],
    });
    expect(storage.Columns[0].Comment).toBe(`a b ${'😀'.repeat(125)}`);
    expect(table.Description).toHaveLength(2048);
    expect(codes()).toEqual(['TEXT_ADJUSTED', 'TEXT_ADJUSTED']);
  });

  const noise = () => randomBytes(380_000).toString('base64');
  const wideStruct = `struct<${Array.from({ length: 12_000 }, (_, index) => `f${index}:string`)}>`;
  it.each([
    ['the table name', { name: 'n'.repeat(256) }],
    ['the database name', { database_name: 'a\nb' }],
    ['the location', { table_location: `s3://b/${'x'.repeat(2050)}` }],
    ['the name of column', { columns: columns({ ['c'.repeat(256)]: 'bool' }) }],
    ['the type of column', { columns: columns({ wide: wideStruct }) }],
    ['"id" and "ID"', { columns: columns({ id: 'bool', ID: 'bool' }), partitions: ['ID'] }],
    ['1 MB', { glue_table_properties: { a: noise(), b: noise(), c: noise() } }],
  ])('is refused for %s', (cause, fields) => {
    expect(() => convert(fields)).toThrow(failure('LIMIT_EXCEEDED', cause));
  });

  it('is made without loading any AWS code', async () => {
    const script = `
      const { GlueConverter, GlueTable } = require(${JSON.stringify(new URL('../dist/index.js', import.meta.url).pathname)});
      const count = () => console.log(Object.keys(require.cache).some((path) => /@aws-sdk|@smithy/.test(path)));
      new GlueConverter().generateFromMeta(${JSON.stringify(schema())});
      count();
      new GlueTable().generateToMeta({ database: 'a', table: 'b', signal: AbortSignal.abort() }).catch(count);`;
    expect(await outputOf(process.execPath, ['-e', script], { env: { FORCE_COLOR: '0' } })).toBe(
      'false\ntrue\n',
    );
  });
});

describe('partition projection', () => {
  const keys = { day: 'date32', shard: 'int32', kind: 'string', user: 'string' };
  const fields = { columns: columns({ id: 'int64', ...keys }), partitions: Object.keys(keys) };
  const valid = {
    day: { type: 'date', range: ['2020-01-01', 'NOW'], interval: 1, unit: 'DAYS' },
    shard: { type: 'integer', range: [0, 2n ** 60n], digits: 2 },
    kind: { type: 'enum', values: ['bus', 'tram'] },
    user: { type: 'injected' },
  };

  it("becomes Athena's properties, from the call or from the schema", () => {
    const expected = {
      classification: 'parquet',
      'projection.enabled': 'true',
      'projection.day.type': 'date',
      'projection.day.range': '2020-01-01,NOW',
      'projection.day.format': 'yyyy-MM-dd',
      'projection.day.interval': '1',
      'projection.day.interval.unit': 'DAYS',
      'projection.shard.type': 'integer',
      'projection.shard.range': '0,1152921504606846976',
      'projection.shard.digits': '2',
      'projection.kind.type': 'enum',
      'projection.kind.values': 'bus,tram',
      'projection.user.type': 'injected',
    };
    expect(convert(fields, {}, { projection: { columns: valid } }).table.Parameters).toEqual(
      expected,
    );
    expect(convert({ ...fields, glue_projection: { columns: valid } }).table.Parameters).toEqual(
      expected,
    );
  });

  it('points Athena at folders whose key has capitals', () => {
    const projection = { columns: { Year: { type: 'integer', range: [1, 2] } } };
    const { table } = convert(
      { columns: columns({ id: 'bool', Year: 'int16' }), partitions: ['Year'] },
      {},
      { projection },
    );
    expect(table.Parameters).toMatchObject({
      'projection.year.type': 'integer',
      'storage.location.template': `s3://bucket/trips/Year=\${year}/`,
    });
  });

  it.each([
    ['is not a partition column', { id: { type: 'injected' } }],
    ['must be a string column', { shard: { type: 'injected' } }],
    ['runs backwards', { shard: { type: 'integer', range: [2, 1] } }],
    ['needs an interval', { day: { type: 'date', range: ['a', 'b'], format: 'yyyy/MM/dd/HH' } }],
    ['which Hive folders escape', { kind: { type: 'enum', values: ['a/b'] } }],
  ])('refuses a column that %s', (cause, change) => {
    const projection = { columns: { ...valid, ...change } };
    expect(() => convert(fields, {}, { projection })).toThrow(failure('PROJECTION_INVALID', cause));
  });

  it('needs every key, in the template too, and no comma in a value', () => {
    const run = (projection) => () => convert(fields, {}, { projection });
    expect(run({ columns: { day: valid.day } })).toThrow(
      failure('PROJECTION_INVALID', 'needs a projection'),
    );
    expect(run({ columns: valid, template: 's3://b/' })).toThrow(
      failure('PROJECTION_INVALID', 'template'),
    );
    const kind = { type: 'enum', values: ['a,b'] };
    expect(run({ columns: { ...valid, kind } })).toThrow(failure('OPTION_INVALID', 'comma'));
  });
});
