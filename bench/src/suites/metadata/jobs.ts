import { createHash } from 'node:crypto';
import { stringifyJson } from '@lakekit/metadata';
import {
  type Row,
  rowsFromTable,
  tableFromSource,
  toArrowType,
  toTableSource,
  validateRows,
} from '@lakekit/metadata/arrow';
import { Table, vectorFromArray } from 'apache-arrow';
import type { Timed } from '../../harness/contender.ts';
import { generate, type Input } from './shapes.ts';

const SAMPLED_ROWS = 2000;

/** Dates count as their milliseconds, which is how apache-arrow gives them. */
function fingerprint(rows: readonly Row[]): { rows: number; hash: string } {
  const hash = createHash('sha1');
  for (let at = 0; at < rows.length; at += Math.ceil(rows.length / SAMPLED_ROWS)) {
    const values = Object.values(rows[at] ?? {});
    hash.update(stringifyJson(values.map((value) => (value instanceof Date ? +value : value))));
  }
  return { rows: rows.length, hash: hash.digest('hex') };
}

async function tableOf(input: Input): Promise<Table> {
  const { metadata, rows } = generate(input);
  return tableFromSource(await toTableSource(rows, { metadata }));
}

export async function oursToArrow(input: Input, timed: Timed) {
  const { metadata, rows } = generate(input);
  const table = await timed(async () => tableFromSource(await toTableSource(rows, { metadata })));
  return fingerprint(rowsFromTable(table));
}

export async function oursInferred(input: Input, timed: Timed) {
  const { rows } = generate(input);
  const table = await timed(async () => tableFromSource(await toTableSource(rows)));
  // With no schema a number is a float64, and prints as the int32 does.
  return fingerprint(rowsFromTable(table));
}

export async function peerToArrow(input: Input, timed: Timed) {
  const { metadata, rows } = generate(input);
  const table = await timed(() => {
    const vectors = metadata.columns.map(({ name, dataType }) => {
      const values = rows.map((row) => row[name]);
      return [name, vectorFromArray(values, toArrowType(dataType))];
    });
    return new Table(Object.fromEntries(vectors));
  });
  return fingerprint(rowsFromTable(table));
}

export async function oursToObjects(input: Input, timed: Timed) {
  const table = await tableOf(input);
  return fingerprint(await timed(() => rowsFromTable(table)));
}

export async function peerToObjects(input: Input, timed: Timed) {
  const table = await tableOf(input);
  return fingerprint(await timed(() => table.toArray().map((row) => row.toJSON())));
}

const CODE = /^C-[0-9a-z]+$/;
const CITIES = ['Amsterdam', 'Berlin', 'Cairo', 'Delhi', 'Edinburgh', 'Fukuoka'];

export async function oursValidate(input: Input, timed: Timed) {
  const { metadata: plain, rows } = generate(input);
  const metadata = plain
    .updateColumn('id', { nullable: false })
    .updateColumn('quantity', { minimum: 1, maximum: 990 })
    .updateColumn('city', { enum: CITIES })
    .updateColumn('code', { pattern: CODE.source });
  return (await timed(() => validateRows(rows, { metadata }))).problemCount;
}

/** The same rules on the objects, with no check of their types. */
export function handValidate(input: Input, timed: Timed) {
  const { rows } = generate(input);
  return timed(() => {
    let problems = 0;
    for (const { id, quantity, city, code } of rows) {
      if (id === null) problems++;
      if (Number(quantity) < 1 || Number(quantity) > 990) problems++;
      if (!CITIES.includes(String(city))) problems++;
      if (!CODE.test(String(code))) problems++;
    }
    return problems;
  });
}
