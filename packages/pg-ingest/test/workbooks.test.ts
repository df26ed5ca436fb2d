import { usePostgres } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { XmlReader } from '../src/workbook/xml.ts';
import { cell, numberCell, workbookOf, zipOf } from './archives.ts';
import { scanAll, tableIn, useFiles } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const read = (sheets, options = {}, settings = {}) =>
  scanAll(file(workbookOf(sheets, settings), 'book.xlsx'), options);
const failure = (code, text) => ({ code, message: expect.stringContaining(text) });
const TABLE = [
  ['id', 'name'],
  [1, 'Ann'],
  [2, 'Bo'],
];
const ROWS = [
  [1n, 'Ann'],
  [2n, 'Bo'],
];

/** The text that one cell is read as. */
async function textOf(value, settings = {}) {
  const sheet = [
    ['id', 'value'],
    [1, value],
  ];
  return (await read({ sheet }, { types: { value: 'string' } }, settings)).rows[0][1];
}

describe('a cell', () => {
  it.each([
    ['0.30000000000000004', 0, '0.3'],
    ['1.1000000000000001', 0, '1.1'],
    ['-2.5', 0, '-2.5'],
    ['1.0', 0, '1'],
    ['1E-3', 0, '0.001'],
    ['1.2345678901234E+15', 0, '1234567890123400'],
    ['9007199254740993', 0, '9007199254740993'],
    ['501', '00000', '00501'],
    ['3.5', '0.00" days"', '3.5'],
    ['0.25', '[Red]0.0%', '0.25'],
    ['45322', 14, '2024-01-31'],
    ['45322', 'dd/mm/yyyy;@', '2024-01-31'],
    ['45322.5', 14, '2024-01-31 12:00:00'],
    ['45322', 22, '2024-01-31 00:00:00'],
    ['45322.395833333336', 22, '2024-01-31 09:30:00'],
    ['45322.999999999', 22, '2024-02-01 00:00:00'],
    ['0.3958347569', 21, '09:30:00.123'],
    ['0.75', 'h:mm', '18:00:00'],
    ['1.5', 46, '36:00:00'],
    ['1', 14, '1900-01-01'],
    ['59', 14, '1900-02-28'],
    ['60', 14, '1900-02-29'],
    ['61', 14, '1900-03-01'],
    ['-1', 14, '-1'],
  ])('that stores %s with the format %s is %s', async (stored, format, text) => {
    expect(await textOf(numberCell(stored, format))).toBe(text);
  });

  it('counts its days from 1904 if the workbook says so', async () => {
    expect(await textOf(numberCell(43_860, 14), { is1904: true })).toBe('2024-01-31');
    expect(await textOf(numberCell(0, 14), { is1904: true })).toBe('1904-01-01');
  });

  it.each([
    ['<f>A1*2</f><v>2</v>', '', '2'],
    ['<f t="shared" si="0"/><v>a &amp; b</v>', 'str', 'a & b'],
    ['<f>""</f><v></v>', 'str', null],
    ['<v>1</v>', 'b', 'true'],
    ['<v>0</v>', 'b', 'false'],
    ['<v>2024-01-31T09:30:00</v>', 'd', '2024-01-31T09:30:00'],
    ['<is><r><t>a_x000A_</t></r><r><t><![CDATA[<b>]]></t></r></is>', 'inlineStr', 'a\n<b>'],
  ])('with %s has its value', async (inner, type, text) => {
    expect(await textOf(cell(inner, { type }))).toBe(text);
  });

  it('has its formatted text whole, without the phonetic guide', async () => {
    const strings = ['<r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウ</t></rPh>'];
    expect(await textOf(cell('<v>0</v>', { type: 's' }), { strings })).toBe('東京');
  });

  it('with an error is null, and is named', async () => {
    const error = cell('<f>1/0</f><v>#DIV/0!</v>', { type: 'e' });
    const { rows, warnings } = await read({ sheet: [...TABLE, [error, error]] });
    expect(rows).toEqual([...ROWS, [null, null]]);
    expect(warnings).toMatchObject([failure('CELL_ERRORS', '2 cells have errors')]);
    expect(warnings[0].message).toContain('#DIV/0! in A4');
  });

  it('with a formula that was never calculated stops the reading', async () => {
    await expect(textOf(cell('<f>A1*2</f><v/>'))).rejects.toMatchObject(
      failure('FILE_UNREADABLE', 'cell B2, has a formula'),
    );
  });

  it('stops it too if the results are only the zeros that a program saved in their place', async () => {
    const settings = { calculation: '<calcPr calcId="124519" fullCalcOnLoad="1"/>' };
    const [zero, two] = [0, 2].map((result) => cell(`<f>A1*2</f><v>${result}</v>`));
    await expect(textOf(zero, settings)).rejects.toMatchObject(
      failure('FILE_UNREADABLE', 'cell B2, has a formula'),
    );
    expect([await textOf(zero), await textOf(0, settings)]).toEqual(['0', '0']);
    const { rows } = await read({ sheet: [['amount'], [zero], [two]] }, {}, settings);
    expect(rows).toEqual([[0n], [2n]]);
  });

  it('keeps any text', async () => {
    const unit = fc.constantFrom(...'a\\N\t\n\r"<>&,;é😀');
    const texts = fc.array(
      fc.string({ unit }).map((text) => `x${text}x`),
      { minLength: 1 },
    );
    const property = fc.asyncProperty(texts, async (values) => {
      const sheet = [['id', 'text'], ...values.map((value, at) => [at, value])];
      expect((await read({ sheet })).rows.map((row) => row[1])).toEqual(values);
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
  });

  it('that is a number is not read by the decimal mark of text beside it', async () => {
    const sheet = [
      ['weight', 'typed'],
      [1.234, '0,5'],
      [2.345, '1.234'],
    ];
    const rows = [
      ['1.234', '0.5'],
      ['2.345', '1234.0'],
    ];
    expect((await read({ sheet })).rows).toEqual(rows);
    expect((await read({ sheet }, { decimalMark: ',' })).rows).toEqual(rows);
  });
});

describe('a sheet', () => {
  it('may have titles, margins, gaps and notes', async () => {
    const inset = TABLE.map((row) => [null, null, ...row]);
    const sheet = [[], [null, null, 'Staff'], [], ...inset, [], [null, null, 'Source: HR']];
    const { names, rows, report } = await read({ sheet });
    expect([names, rows]).toEqual([['id', 'name'], ROWS]);
    expect(report.files).toMatchObject([{ format: 'xlsx', sheet: 'sheet', headerLine: 4 }]);
  });

  it('may have a title left of its table', async () => {
    const sheet = [['Staff'], ...TABLE.map((row) => [null, ...row])];
    expect(await read({ sheet })).toMatchObject({ names: ['id', 'name'], rows: ROWS });
  });

  it('keeps a value far below and right of the header', async () => {
    const many = Array.from({ length: 3000 }, (_, at) => [at, 'x']);
    const { names, rows } = await read({ sheet: [TABLE[0], ...many, [3000, 'y', null, 'late']] });
    expect([names, rows[0], rows.at(-1)]).toEqual([
      ['id', 'name', 'column_4'],
      [0n, 'x', null],
      [3000n, 'y', 'late'],
    ]);
  });

  it('may have namespace prefixes and no cell references', async () => {
    const row = (inner) => `<x:row><x:c/><x:c t='inlineStr'>${inner}</x:c></x:row>`;
    const sheet = ['name', 'Ann'].map((text) => row(`<x:is><x:t>${text}</x:t></x:is>`)).join('');
    expect(await read({ sheet })).toMatchObject({ names: ['name'], rows: [['Ann']] });
  });

  it.skipIf(!server)('is refused as an option where no file is a workbook', async () => {
    const [table, options] = [tableIn(server.url, file), { sheet: 'Jan' }];
    const csv = file('id,name\n3,Cy\n', 'feb.csv');
    const refusal = failure('OPTION_INVALID', 'feb.csv is not one');
    await expect(scanAll(csv, options)).rejects.toMatchObject(refusal);
    await expect(table.loadFrom(csv, options)).rejects.toMatchObject(refusal);
    const book = file(workbookOf({ Jan: TABLE }, {}), 'jan.xlsx');
    await table.loadFrom(book, options);
    expect(await table.loadFrom([book, csv], options)).toMatchObject({ inserted: 1 });
  });

  it('must be named if several have data', async () => {
    const sheets = { Empty: [], Jan: TABLE, Feb: TABLE.slice(0, 2) };
    await expect(read(sheets)).rejects.toMatchObject(failure('LAYOUT_AMBIGUOUS', '"Jan", "Feb"'));
    await expect(read(sheets, { sheet: 'Mar' })).rejects.toThrow('Its sheets are "Empty", "Jan"');
    expect((await read(sheets, { sheet: 'feb' })).rows).toHaveLength(1);
    const { rows, warnings } = await read(sheets, {}, { hidden: ['Feb'] });
    expect([rows, warnings]).toMatchObject([ROWS, [failure('SHEETS_SKIPPED', 'Feb')]]);
  });

  it('gives the same tags wherever its XML is cut', () => {
    const bytes = Buffer.from('<?xml ?><a b="x>y"><!-- <c> --><c r="A1"/>é<![CDATA[<]]></a>');
    const tagsOf = (...chunks) => {
      const xml = new XmlReader('book.xlsx');
      const tags = [];
      for (const chunk of chunks) {
        xml.push(chunk);
        while (xml.next()) tags.push([xml.name, xml.text, xml.attribute('b'), xml.has(0x72)]);
      }
      xml.end();
      return tags.slice(1);
    };
    for (let at = 0; at <= bytes.length; at++) {
      expect(tagsOf(bytes.subarray(0, at), bytes.subarray(at))).toEqual([
        ['a', '', 'x>y', false],
        ['c', '', undefined, true],
        ['a', 'é<', undefined, false],
      ]);
    }
  });
});

describe('a workbook is refused', () => {
  it.each([
    ['.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex')],
    ['.ods', zipOf({ mimetype: 'spreadsheet', 'content.xml': '<a/>' })],
    ['.xlsb', zipOf({ 'xl/workbook.bin': 'x' })],
    ['cut off or damaged', workbookOf({ TABLE }).subarray(0, -30)],
    ['ends too early', workbookOf({ sheet: '<row><c><v>1</v></c>' })],
    ['out of order', workbookOf({ sheet: '<row r="2"/><row r="1"/>' })],
    ['is missing', workbookOf({ sheet: '<row><c t="s"><v>7</v></c></row>' })],
  ])('as %s', async (text, bytes) => {
    await expect(scanAll(bytes)).rejects.toMatchObject(failure('FILE_UNREADABLE', text));
  });

  it('if its shared texts make it huge', async () => {
    const sheet = '<row><c t="s"><v>0</v></c></row>'.repeat(20_000);
    const strings = [`<t>${'x'.repeat(30_000)}</t>`];
    await expect(read({ sheet }, {}, { strings })).rejects.toMatchObject({
      code: 'FILE_TOO_LARGE',
    });
  });
});

describe.skipIf(!server)('a load of a workbook', () => {
  it('takes each sheet once', async () => {
    const table = tableIn(server.url, file);
    const month = (id, serial) => [
      ['id', 'day', 'price'],
      [id, numberCell(serial, 14), 0.1 + 0.2],
    ];
    const path = file(workbookOf({ Jan: month(1, 45_322), Feb: month(2, 45_323) }), 'book.xlsx');
    for (const sheet of ['Jan', 'Feb', 'Jan']) await table.loadFrom(path, { sheet });
    expect(await table.rows()).toEqual(['1|2024-01-31|0.3', '2|2024-02-01|0.3']);
    expect(await table.types()).toEqual({ id: 'bigint', day: 'date', price: 'numeric' });
  });
});
