import { rm } from 'node:fs/promises';
import type { Bench, Contender } from '../../harness/contender.ts';
import * as contenders from './contenders.ts';
import { compareOnEngines } from './engines.ts';
import { inputFile, type Table } from './inputs.ts';
import { type Place, Rig } from './rig.ts';
import { compareSmallChanges } from './small-changes.ts';
import { compareTableFormats } from './table-formats.ts';
import { measureUpkeep } from './upkeep.ts';

const TINY: Table = { shape: 'usual', rows: 100, partitions: 2 };
const USUAL: Table = { shape: 'usual', rows: 2_000_000, partitions: 500 };
const LARGE: Table = { ...USUAL, rows: 20_000_000 };
const ONE_FILE: Table = { ...USUAL, partitions: 1 };
const SMALL_FILES: Table = { shape: 'usual', rows: 100_000, partitions: 10_000 };
const OBJECTS: Table = { shape: 'usual', rows: 500_000, partitions: 10 };

/** Each is written and read. */
const CASES: readonly (readonly [Place, Table])[] = [
  ['S3', USUAL],
  ['S3', TINY],
  ['S3', ONE_FILE],
  ['disk', USUAL],
  ['disk', ONE_FILE],
  ['disk', SMALL_FILES],
  ['disk', { shape: '500 columns', rows: 20_000, partitions: 10 }],
  ['disk', { shape: 'long non-ASCII text', rows: 200_000, partitions: 10 }],
  ['disk', { shape: 'mostly null', rows: 1_000_000, partitions: 10 }],
  ['disk', { shape: 'nested', rows: 1_000_000, partitions: 10 }],
  ['disk', { shape: 'decimals and timestamps', rows: 1_000_000, partitions: 10 }],
];

type Compare = (
  job: string,
  place: Place,
  table: Table,
  make: (setup: contenders.Setup) => Promise<Contender[]>,
  runs?: number,
) => Promise<void>;

export default async function suite(bench: Bench): Promise<void> {
  const rig = new Rig(bench);
  const compare = comparer(bench, rig);
  for (const [place, table] of CASES) {
    await compare('write', place, table, (s) => contenders.writers(s, table === SMALL_FILES));
    await compare('read', place, table, contenders.readers);
  }
  await compareReads(compare);
  await compareSmallChanges(bench, rig);
  await compareTableFormats(bench, rig);
  await compare('write objects', 'disk', OBJECTS, contenders.objectWriters, 1);
  await compare('merge', 'S3', USUAL, contenders.mergers);
  await compare('delete', 'S3', USUAL, contenders.deleters, 1);
  await compare('recover', 'disk', USUAL, contenders.recoverers, 1);
  const tenth = { ...USUAL, rows: bench.scaled(USUAL.rows / 10), partitions: 50 };
  await compare(
    'replace a tenth',
    'disk',
    USUAL,
    async (setup) => contenders.replacers(setup, await inputFile(bench.folder, tenth)),
    1,
  );
  for (const table of [TINY, USUAL, LARGE]) await compareRewrites(compare, bench, table);
  await measureUpkeep(bench, rig);
  await compareOnEngines(bench);
}

async function compareReads(compare: Compare): Promise<void> {
  const { readers, printers } = contenders;
  await compare('read a column', 'S3', ONE_FILE, (s) => readers(s, { columns: ['key'] }));
  await compare('find a key', 'disk', USUAL, (s) => readers(s, { equals: ['key', 1234] }));
  await compare('read a partition', 'S3', SMALL_FILES, (s) => readers(s, { equals: ['part', 12] }));
  await compare('read', 'disk', LARGE, (setup) => readers(setup, {}));
  await compare('read objects', 'disk', OBJECTS, contenders.objectReaders, 1);
  await compare('print JSON Lines', 'disk', OBJECTS, (setup) => printers(setup, 'jsonl'), 1);
  await compare('print CSV', 'disk', OBJECTS, (setup) => printers(setup, 'csv'), 1);
  await compare('inspect', 'S3', USUAL, contenders.inspectors, 1);
}

async function compareRewrites(compare: Compare, bench: Bench, table: Table): Promise<void> {
  const isLarge = table === LARGE;
  const changes = { ...table, rows: bench.scaled(table.rows / 20), step: 20 };
  const rowsPerFile = bench.scaled(table.rows / table.partitions / 4);
  await compare('write from a file', 'disk', table, (s) => contenders.streamers(s, isLarge));
  await compare(
    'upsert 5%',
    'disk',
    table,
    async (setup) => contenders.upserters(setup, await inputFile(bench.folder, changes), isLarge),
    1,
  );
  await compare('compact', 'disk', table, (s) => contenders.compactors(s, rowsPerFile, isLarge), 1);
}

function comparer(bench: Bench, rig: Rig): Compare {
  return async (job, place, table, make, runs) => {
    const rows = table === TINY ? table.rows : bench.scaled(table.rows);
    const name = `${job}, ${place}: ${describe({ ...table, rows })}`;
    if (!bench.wants(name)) return;
    const input = await inputFile(bench.folder, { ...table, rows });
    const by = table.partitions > 1 ? ['part'] : [];
    const url = await rig.freshUrl(place);
    const most = table === LARGE || table === SMALL_FILES ? 1 : runs;
    const all = await make({ rig, place, url, input, by });
    await bench.compare({ name, contenders: all, ...(most && { runs: most }) });
    if (place === 'disk') await rm(url, { recursive: true, force: true });
  };
}

function describe({ shape, rows, partitions }: Table): string {
  const count = new Intl.NumberFormat('en', { notation: 'compact' });
  const layout = partitions > 1 ? `${count.format(partitions)} partitions` : 'one file';
  return `${count.format(rows)} rows in ${layout}${shape === 'usual' ? '' : `, ${shape}`}`;
}
