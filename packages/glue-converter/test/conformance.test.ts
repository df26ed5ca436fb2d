import { readdirSync, readFileSync } from 'node:fs';
import { Metadata, printType } from '@lakekit/metadata';
import { conformanceData } from '@lakekit/testkit';
import { describe, expect, it } from 'vitest';
import { GlueConverter } from '../src/index.ts';
import { tableToMetadata } from '../src/pull/to-metadata.ts';
import { failure, warningLog } from './schemas.ts';

const folder = conformanceData('glue');
const read = (name) => (folder ? JSON.parse(readFileSync(`${folder}/${name}`, 'utf8')) : []);

function camelCase(options) {
  const entries = Object.entries(options).map(([key, value]) => [
    key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    typeof value === 'object' ? camelCase(value) : value,
  ]);
  return Object.fromEntries(entries);
}

function convert({ metadata, options }) {
  const { databaseName, tableLocation, ...settings } = camelCase(options);
  const { onWarning, warnings } = warningLog();
  const input = new GlueConverter({ ...settings, onWarning }).generateFromMeta(metadata, {
    databaseName,
    tableLocation,
  });
  return { input, warnings, table: input.TableInput, storage: input.TableInput.StorageDescriptor };
}

/** Our warning for the cause that one of the original's names. */
function sameCause(text) {
  const property = /property '(.+?)' is protected/.exec(text)?.[1];
  const [code, subject] = property
    ? ['PROPERTY_RESERVED', `"${property}"`]
    : ['TYPE_LOSSY', text.split(' ')[0]];
  return { code, message: expect.stringContaining(subject) };
}

function sameError({ error, metadata }) {
  // The schema's parser reads nested types too, so it refuses these before the converter can.
  if (error.stage === 'metadata' || /^(varchar|list <)/.test(error.message))
    return failure('SCHEMA_INVALID');
  if (error.message.includes('no equivalent'))
    return failure('TYPE_UNSUPPORTED', metadata.columns[0].name);
  if (error.message.includes('No ddl template')) return failure('FORMAT_UNSUPPORTED');
  return failure(
    error.message.includes('set database_name') ? 'DATABASE_MISSING' : 'LOCATION_MISSING',
  );
}

const refusedWith = (code, text) => (vector) =>
  expect(() => convert(vector)).toThrow(failure(code, text));
const typed = (type) => (vector) => expect(convert(vector).storage.Columns[0].Type).toBe(type);
const commented = (comment) => (vector) =>
  expect(convert(vector)).toMatchObject({
    storage: { Columns: [{ Comment: comment }] },
    warnings: [{ code: 'TEXT_ADJUSTED' }],
  });

/** The right result of each case in which the original is wrong or does less. */
const CORRECTIONS = {
  'nested-field-named-list': typed('struct<id:bigint,list:string,z:boolean>'),
  'nested-duplicate-field': refusedWith('SCHEMA_INVALID', 'twice'),
  'nested-trailing-text': refusedWith('SCHEMA_INVALID', 'the end of the type'),
  'nested-bare-list': refusedWith('SCHEMA_INVALID', 'expected "<"'),
  map: typed('map<string,bigint>'),
  'decimal-precision-over-38': refusedWith('SCHEMA_INVALID', '38'),
  'type-category-only': typed('bigint'),
  'parquet-uncompressed': (vector) => {
    const expected = structuredClone(vector.expected);
    delete expected.TableInput.StorageDescriptor.Parameters.compressionType;
    expect(convert(vector).input).toEqual(expected);
  },
  'format-unsupported-orc': (vector) =>
    expect(convert(vector).storage.SerdeInfo.SerializationLibrary).toMatch(/OrcSerde$/),
  'partitions-order-differs-from-columns': (vector) =>
    expect(convert(vector).table.PartitionKeys).toEqual(
      vector.expected.TableInput.PartitionKeys.toReversed(),
    ),
  'partition-complex-type': refusedWith('TYPE_UNSUPPORTED', 'tags'),
  'comment-with-newline': commented('one two'),
  'comment-256-chars': commented('x'.repeat(255)),
  'names-collide-after-folding': refusedWith('LIMIT_EXCEEDED', '"id" and "ID"'),
  'table-name-missing': refusedWith('LIMIT_EXCEEDED', 'table name'),
  'properties-projection': (vector) =>
    expect(convert(vector)).toMatchObject({
      table: { Parameters: vector.metadata.glue_table_properties },
      warnings: [],
    }),
};

const REVERSE_CORRECTIONS = {
  'decimal(10)': 'decimal128(10,0)',
  decimal: 'decimal128(10,0)',
  timestamp: 'timestamp(ms)',
  'struct<id:int,array:string>': 'struct<id:int32,array:string>',
  'map<string,int>': 'map_<string,int32>',
  'array<map<string,int>>': 'large_list<map_<string,int32>>',
  INT: 'int32',
};

describe.skipIf(!folder)("mojap-metadata's recorded results", () => {
  it.each(read('vectors.json'))('converts $name', (vector) => {
    const correction = CORRECTIONS[vector.name];
    if (correction) return correction(vector);
    expect(vector.defect).toBeUndefined();
    if (vector.error) return expect(() => convert(vector)).toThrow(sameError(vector));
    const { input, warnings } = convert(vector);
    expect(input).toStrictEqual(vector.expected);
    expect(warnings).toEqual(vector.warnings.map(sameCause));
  });

  it.each(read('reverse-types.json'))(
    'reads $glue',
    ({ glue, expected, error, defect, warnings }) => {
      const codes = [];
      const table = { Name: 't', StorageDescriptor: { Columns: [{ Name: 'c', Type: glue }] } };
      const pull = () =>
        tableToMetadata(table, { database: 'd' }, (code) => codes.push(code)).columns[0];
      if (defect) expect(printType(pull().dataType)).toBe(REVERSE_CORRECTIONS[glue]);
      else if (error) expect(pull).toThrow(failure('TYPE_UNSUPPORTED', '"c"'));
      else expect(pull().type).toBe(expected);
      if (!error) expect(codes).toEqual(warnings.map(() => 'TYPE_AMBIGUOUS'));
    },
  );

  it('converts the real schema files that name a format', async () => {
    const names = readdirSync(`${folder}/real-schemas`).filter((name) => name.endsWith('.json'));
    const converted = [];
    for (const name of names) {
      const metadata = await Metadata.fromFile(`${folder}/real-schemas/${name}`);
      const run = () =>
        convert({ metadata, options: { database_name: 'db', table_location: 's3://b/t/' } });
      if (!/^(csv|parquet)/.test(metadata.fileFormat)) {
        expect(run).toThrow(failure('FORMAT_UNSUPPORTED'));
        continue;
      }
      const { storage, table } = run();
      expect(storage.Columns.length + table.PartitionKeys.length).toBe(metadata.columns.length);
      converted.push(name);
    }
    expect(converted).toHaveLength(4);
  });
});
