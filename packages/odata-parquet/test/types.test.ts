import { join } from 'node:path';
import { parseType } from '@lakekit/metadata';
import { jsonReader } from '@lakekit/metadata/arrow';
import { rowsFromBatch, rowType } from '@lakekit/metadata/internal/columns';
import { useTempDir } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PageDecoder } from '../src/decode/pages.ts';
import { metadataOfPlan } from '../src/decode/plan.ts';
import { planColumns } from '../src/decode/plan-columns.ts';
import { entitySetToParquet, scanEntitySet } from '../src/index.ts';
import { parquetCodec } from '../src/write/encoder.ts';
import { edmx, itemsMetadata, QUICK, rowsOfSource, typesOf, useService } from './support.ts';

const tempDir = useTempDir();

/** Downloads, reads the file back, and gives each row as JSON with every digit. */
async function convert(routes, path = '/Items') {
  const service = await useService(routes);
  const out = join(tempDir(), 'out.parquet');
  await entitySetToParquet(service.url + path, { out, ...QUICK });
  const { metadata, batches } = await (await parquetCodec()).scan(out);
  const lines = [];
  for await (const batch of batches) {
    const read = jsonReader(batch.data, rowType(metadata));
    for (let row = 0; row < batch.numRows; row++) lines.push(read(row));
  }
  return { metadata, lines, rows: lines.map((line) => JSON.parse(line)) };
}

describe('an Edm type', () => {
  const COLOUR =
    '<EnumType Name="E" IsFlags="true"><Member Name="Red" Value="1"/><Member Name="Blue" Value="2"/></EnumType>';
  const MONEY =
    '<TypeDefinition Name="Money" UnderlyingType="Edm.Decimal" Precision="9" Scale="2"/>';

  it.each([
    ['Boolean', 'true', 'bool', 'true'],
    [
      'Guid',
      '"01234567-89ab-cdef-0123-456789abcdef"',
      'string',
      '"01234567-89ab-cdef-0123-456789abcdef"',
    ],
    ['Byte', '"255"', 'uint8', '255'],
    ['SByte', '-128', 'int8', '-128'],
    ['Int16', '32767', 'int16', '32767'],
    ['Int64', '9223372036854775807', 'int64', '9223372036854775807'],
    ['Int64', '"-9223372036854775808"', 'int64', '-9223372036854775808'],
    ['Decimal Precision="19" Scale="4"', '"14.0000"', 'decimal128(19,4)', '14.0000'],
    ['Decimal Scale="0"', '12', 'decimal128(38,0)', '12'],
    ['Decimal', '0.25', 'decimal128(38,18)', '0.250000000000000000'],
    [
      'Decimal Scale="variable"',
      '"12345678901234567890.5"',
      'decimal128(38,18)',
      '12345678901234567890.500000000000000000',
    ],
    ['Single', '7888.2', 'float64', '7888.2'],
    ['Double', '"-INF"', 'float64', '"-Infinity"'],
    ['Double', '"NaN"', 'float64', '"NaN"'],
    ['DateTime', '"\\/Date(-86400000)\\/"', 'timestamp(us)', '"1969-12-31T00:00:00"'],
    ['DateTime', '"9999-12-31T23:59:59"', 'timestamp(us)', '"9999-12-31T23:59:59"'],
    ['DateTimeOffset', '"/Date(3600000+0060)/"', 'timestamp(us, UTC)', '"1970-01-01T00:00:00Z"'],
    [
      'DateTimeOffset Precision="7"',
      '"2020-01-01T01:00:00.1234567+01:00"',
      'timestamp(ns, UTC)',
      '"2020-01-01T00:00:00.123456700Z"',
    ],
    [
      'DateTimeOffset',
      '"2020-01-01T00:00:00.1230000Z"',
      'timestamp(us, UTC)',
      '"2020-01-01T00:00:00.123Z"',
    ],
    ['Time', '"PT13H20M"', 'time64(us)', '"13:20:00"'],
    ['Date', '"2012-12-03"', 'date32', '"2012-12-03"'],
    ['TimeOfDay', '"03:26:05.5"', 'time64(us)', '"03:26:05.500"'],
    ['Duration', '"-P1DT0H1M6.5S"', 'decimal128(38,12)', '-86466.500000000000'],
    ['Binary', '"-_8"', 'binary', '"+/8="'],
    [
      'GeographyPoint',
      '{"type":"Point","coordinates":[1.10,2]}',
      'string',
      '"{\\"type\\":\\"Point\\",\\"coordinates\\":[1.10,2]}"',
    ],
    ['Untyped', '"1"', 'string', '"\\"1\\""'],
    ['N.E', '"Red"', 'string', '"Red"'],
    ['N.E', '"3"', 'string', '"Red,Blue"'],
    ['N.Money', '1.5', 'decimal128(9,2)', '1.50'],
    ['Collection(Edm.Int64)', '{"results":["1"]}', 'list<int64>', '[1]'],
    ['Collection(Edm.Decimal) Scale="1"', '[1,2.5]', 'list<decimal128(38,1)>', '[1.0,2.5]'],
  ])('%s reads %s as %s', async (declared, json, type, expected) => {
    const { metadata, lines } = await convert({
      '/$metadata': itemsMetadata({ v: declared, s: 'Stream' }, COLOUR + MONEY),
      '/Items': `{"value":[{"v":${json},"s@odata.mediaReadLink":"x"},{"v":null}]}`,
    });
    expect(metadata.columns.map((column) => column.dataType)).toEqual([parseType(type)]);
    expect(lines).toEqual([`{"v":${expected}}`, '{"v":null}']);
  });

  it.each([
    ['Byte', '256'],
    ['DateTime', '"soon"'],
    ['Decimal', '"many"'],
    ['Decimal Precision="4" Scale="1"', '1.25'],
    ['Decimal', '0.3333333333333333333333333333'],
    ['Decimal Scale="floating"', '1e100'],
    ['DateTimeOffset', '"2020-01-01T00:00:00.1234567Z"'],
    ['Duration', '"P1Y"'],
  ])('%s refuses %s', async (declared, json) => {
    const routes = {
      '/$metadata': itemsMetadata({ v: declared }),
      '/Items': `{"value":[{"v":${json}}]}`,
    };
    await expect(convert(routes)).rejects.toThrow(/row 1, column "v".*types: \{ v: 'string' \}/);
  });
});

describe('a model', () => {
  const TYPES = `
    <ComplexType Name="Place"><Property Name="City" Type="Edm.String"/><Property Name="Near" Type="A.Place"/></ComplexType>
    <ComplexType Name="Port" BaseType="A.Place"><Property Name="Depth" Type="Edm.Int16"/></ComplexType>
    <EntityType Name="Base"><Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.Int32"/></EntityType>
    <EntityType Name="Ship" BaseType="A.Base" OpenType="true"><Property Name="Home" Type="A.Place"/>
      <NavigationProperty Name="Escorts" Type="Collection(N.Ship)"/></EntityType>
    <EntityType Name="Ferry" BaseType="N.Ship"><Property Name="Seats" Type="Edm.Int16"/></EntityType>`;
  const METADATA = { '/$metadata': edmx(TYPES, { Ships: 'A.Ship' }, 'Alias="A"') };

  it('gives the fields of base, derived and complex types, and the key', async () => {
    const value = [
      {
        '@odata.type': '#N.Ferry',
        Id: 1,
        Seats: 9,
        Home: { '@odata.type': '#N.Port', City: 'X', Depth: 4 },
      },
    ];
    const { metadata, rows } = await convert({ ...METADATA, '/Ships': { value } }, '/Ships');
    expect(rows).toEqual([{ Id: 1, Home: { City: 'X', Depth: 4 }, Seats: 9 }]);
    expect([typesOf(metadata).Seats, metadata.primaryKey]).toEqual(['int16', ['Id']]);
  });

  it('gives an empty set its schema, also below a key and under $select', async () => {
    const routes = { ...METADATA, '/Ships(1)/Escorts': { value: [] } };
    const { metadata, rows } = await convert(routes, '/Ships(1)/Escorts?$select=Seats');
    expect([rows, typesOf(metadata), metadata.primaryKey]).toEqual([[], { Seats: 'int16' }, []]);
  });

  it('gains what a later page has of an open or recurring type', async () => {
    const routes = {
      ...METADATA,
      '/Ships': { value: [{ Id: 1 }], '@odata.nextLink': 'More' },
      '/More': { value: [{ Id: 2, Flag: 'NL', Home: { City: 'X', Near: { City: 'Y' } } }] },
    };
    const { rows } = await convert(routes, '/Ships');
    expect(rows).toMatchObject([{ Flag: null }, { Flag: 'NL', Home: { Near: { City: 'Y' } } }]);
    const url = `${(await useService(routes)).url}/Ships`;
    expect(await rowsOfSource(scanEntitySet(url, QUICK))).toEqual(rows);
  });

  it('that a later page outgrows restarts a download, and stops a scan in one pass', async () => {
    const routes = {
      '/$metadata': itemsMetadata({ Id: 'Int32' }),
      '/Items': { value: [{ Id: 1 }], '@odata.nextLink': 'More' },
      '/More': { value: [{ Id: 2, Flag: 'NL' }] },
    };
    const { rows } = await convert(routes, '/Items');
    expect(rows).toEqual([
      { Id: 1, Flag: null },
      { Id: 2, Flag: 'NL' },
    ]);
    const url = `${(await useService(routes)).url}/Items`;
    await expect(rowsOfSource(scanEntitySet(url))).rejects.toMatchObject({
      code: 'SCHEMA_CHANGED',
      message: expect.stringMatching(/"Flag".*twoPass/),
    });
    expect(await rowsOfSource(scanEntitySet(url, { twoPass: true, ...QUICK }))).toEqual(rows);
  });

  it('follows the next links of expanded collections', async () => {
    const value = [
      { Id: 1, 'Escorts@odata.nextLink': 'Rest', Escorts: [{ Id: 2 }] },
      { Id: 5, Escorts: [], 'Escorts@odata.nextLink': 'Last' },
    ];
    const rest = {
      '/Rest': { value: [{ Id: 3 }], '@odata.nextLink': 'Last' },
      '/Last': { value: [{ Id: 4 }] },
    };
    const { rows, metadata } = await convert(
      { ...METADATA, ...rest, '/Ships': { value } },
      '/Ships?$expand=Escorts',
    );
    expect(rows.map((row) => row.Escorts.map(({ Id }) => Id))).toEqual([[2, 3, 4], [4]]);
    expect(metadata.getColumn('Escorts').dataType).toEqual(parseType('list<struct<Id:int32>>'));
  });

  it('expands no XML entity', async () => {
    const doctype = '<!DOCTYPE x [<!ENTITY e "expanded">]>';
    const { metadata } = await convert({
      '/$metadata': doctype + itemsMetadata({ '&e;': 'String' }),
      '/Items': { value: [] },
    });
    expect(metadata.columnNames).toEqual(['&e;']);
  });
});

describe('with no $metadata', () => {
  it('a later page widens a column or adds one, and no digit is lost', async () => {
    const { metadata, lines } = await convert({
      '/Items':
        '{"value":[{"@odata.id":"x","a":1,"b":1,"c":null,"d":9007199254740993}],"@odata.nextLink":"More"}',
      '/More': '{"value":[{"a":1.5,"b":"x","d":0.5,"e":[{"f":true}]}]}',
    });
    expect(typesOf(metadata)).toMatchObject({ a: 'float64', b: 'string', c: 'string' });
    expect(lines).toEqual([
      '{"a":1,"b":"1","c":null,"d":9007199254740993.0,"e":null}',
      '{"a":1.5,"b":"x","c":null,"d":0.5,"e":[{"f":true}]}',
    ]);
  });

  it("v2's dates, wrappers and placeholders are understood", async () => {
    const Lines = { results: [{ __metadata: {}, n: 1 }], __next: 'Rest' };
    const row = {
      __metadata: { uri: 'x' },
      At: '/Date(0)/',
      Text: '/Date',
      Owner: { __deferred: { uri: 'y' } },
      Lines,
    };
    const { rows } = await convert({
      '/Items': { d: { results: [row] } },
      '/Rest': { d: { results: [{ n: 2 }] } },
    });
    expect(rows).toEqual([
      { At: '1970-01-01T00:00:00Z', Text: '/Date', Lines: [{ n: 1 }, { n: 2 }] },
    ]);
  });
});

describe('the page decoder', () => {
  const space = fc.string({ unit: fc.constantFrom(' ', '\t', '\r', '\n'), maxLength: 2 });
  const text = fc.string({ unit: 'binary', maxLength: 6 });
  const row = fc.record({
    Id: fc.integer(),
    'Nâme"': fc.option(text),
    Value: fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0)),
    Tags: fc.array(fc.record({ On: fc.boolean(), Why: text }), { maxLength: 2 }),
  });
  const types = {
    Id: 'int32',
    'Nâme"': 'string',
    Value: 'float64',
    Tags: 'list<struct<On:bool,Why:string>>',
  };
  const fields = Object.entries(types).map(([name, type]) => ({ name, type: parseType(type) }));
  const plan = planColumns('Items', { fields, formats: new Map() }, []);

  /** JSON with its keys in any order, any spacing, and any characters escaped. */
  function spell(value, pick) {
    const pad = (inner) => pick(() => space) + inner + pick(() => space);
    if (typeof value === 'string') {
      const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
      const spellOne = (c) =>
        pick(fc.nat, 4) === 0 ? c.split('').map(escaped).join('') : JSON.stringify(c).slice(1, -1);
      return pad(`"${[...value].map(spellOne).join('')}"`);
    }
    if (Array.isArray(value)) return pad(`[${value.map((item) => spell(item, pick))}]`);
    if (value === null || typeof value !== 'object') return pad(JSON.stringify(value));
    const members = Object.entries(value).map(
      ([key, item]) => `${spell(key, pick)}:${spell(item, pick)}`,
    );
    return pad(`{${pick(fc.shuffledSubarray, members, { minLength: members.length })}}`);
  }

  /** Lets the decoder drain the body each time that `step` more bytes have come. */
  function decode(body, step = body.length) {
    const options = { keep: (batch) => batch };
    const decoder = new PageDecoder(
      { ...plan, isTentative: true },
      { url: 'http://h.invalid/' },
      options,
    );
    let held = Buffer.alloc(0);
    for (let at = 0; at < body.length; at += step) {
      held = Buffer.concat([held, body.subarray(at, at + step)]);
      const { start, end } = (step < body.length && decoder.drain(held)) || { start: 0, end: 0 };
      held = Buffer.concat([held.subarray(0, start), held.subarray(end)]);
    }
    return decoder.finish(held);
  }

  it('agrees with JSON.parse, however the bytes come', () => {
    const steps = fc.integer({ min: 1, max: 200 });
    const property = fc.property(
      fc.array(row, { maxLength: 4 }),
      fc.gen(),
      steps,
      (value, pick, step) => {
        const json = spell(
          { value, '@odata.nextLink': 'http://h.invalid/n?a', '@other': [{ value: [] }] },
          pick,
        );
        const [whole, streamed] = [decode(Buffer.from(json)), decode(Buffer.from(json), step)];
        for (const { slices, ...summary } of [whole, streamed]) {
          const rows = slices.flatMap((batch) => rowsFromBatch(metadataOfPlan(plan), batch));
          expect(rows).toEqual(JSON.parse(json).value);
          expect(summary).toMatchObject({
            next: 'http://h.invalid/n?a',
            rows: value.length,
            firstRow: whole.firstRow,
          });
        }
      },
    );
    fc.assert(property, { seed: 3, numRuns: 200 });
  });

  it.each([3, 1000])('takes no part of a page for the whole, in steps of %i', (step) => {
    const body = Buffer.from(
      '{"value":[{"Id":12,"Nâme\\"":"\\ud83d\\ude00","Value":-1.5e3,"Tags":[{"On":true}]},{"Value":null}]}',
    );
    for (let end = 0; end < body.length; end++) {
      expect(() => decode(body.subarray(0, end), step)).toThrow(
        expect.objectContaining({ code: 'RESPONSE_BROKEN' }),
      );
    }
  });

  it('names the row and the byte of a fault far into a page', () => {
    const start = `{"value":[${'{"Id":1},'.repeat(20_000)}`;
    const decodeWith = (end) => () => decode(Buffer.from(start + end), 50_000);
    expect(decodeWith(`{"Id":1.5}${',{}'.repeat(30_000)}]}`)).toThrow('row 20001, column "Id"');
    expect(decodeWith(']}')).toThrow(`at byte ${start.length}:`);
  });
});
