import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { CbsTable, Row } from './table.ts';

const V4_SETS: Readonly<Record<string, string>> = {
  dimensions: 'Dimensions',
  'measure-codes': 'MeasureCodes',
  'observations-page-1': 'Observations',
};

function readFolder<Content>(folder: string): Map<string, Content> {
  const read = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
  return new Map(readdirSync(folder).map((file) => [basename(file, '.json'), read(file)]));
}

/** A folder with a `<Set>.json` for each set, which holds the array of its rows. */
export function recordedV3Table(folder: string): CbsTable {
  const { TableInfos, ...sets } = Object.fromEntries(readFolder<Row[]>(folder));
  return { id: basename(folder), version: 'v3', info: TableInfos?.[0] ?? {}, sets };
}

/** A folder of whole v4 replies: properties, dimensions, measure-codes, codes-* and one page. */
export function recordedV4Table(folder: string): CbsTable {
  const files = readFolder<Row & { value: Row[] }>(folder);
  const sets: Record<string, Row[]> = { Observations: [] };
  for (const [name, { value }] of files) {
    const set = name.startsWith('codes-') ? `${name.slice(6)}Codes` : V4_SETS[name];
    if (set) sets[set] = value;
  }
  const { '@odata.context': _context, ...info } = files.get('properties') as Row;
  return { id: basename(folder), version: 'v4', info, sets };
}
