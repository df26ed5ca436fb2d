import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeDataset } from '@lakekit/s3-dataset';
import { type Random, seededRandom } from '@lakekit/testkit';
import { type Contender, nodeJob } from '../../harness/contender.ts';
import { JOBS, loadFloor, runCommand, type Site } from './contenders.ts';
import { contentOf, reset } from './database.ts';

interface Field {
  readonly type: string;
  readonly sql: string;
  readonly make: (random: Random) => string | number | object | null;
}

const WHOLE: Field = { type: 'int32', sql: 'integer', make: (random) => random.below(1e6) };
const MONEY: Field = {
  type: 'decimal128(12,2)',
  sql: 'numeric(12,2)',
  make: (random) => (random.below(1e8) / 100).toFixed(2),
};
const MOMENT: Field = {
  type: 'timestamp(ms)',
  sql: 'timestamp',
  make: (random) => new Date(1.7e12 + random.below(1e9)).toISOString().slice(0, -1),
};
const PROSE: Field = {
  type: 'string',
  sql: 'text',
  make: (random) => 'Größe, "été" 東京 '.repeat(1 + random.below(40)),
};
const SPARSE: Field = {
  ...WHOLE,
  make: (random) => (random.next() < 0.05 ? random.below(100) : null),
};

const ORDER: Field = {
  type: 'struct<shop:string,items:list<struct<sku:string,count:int32>>>',
  sql: 'text',
  make: (random) => ({
    shop: `shop ${random.below(100)}`,
    items: Array.from({ length: random.below(5) }, () => ({
      sku: `sku-${random.below(1e4)}`,
      count: random.below(9),
    })),
  }),
};

const FORMATS = { CSV: 'csv', 'gzipped CSV': 'csv.gz', JSON: 'json', Parquet: 'parquet' };

const USUAL = { shape: 'decimals and timestamps', fields: [WHOLE, MONEY, MONEY, MOMENT, MOMENT] };

const SHAPES = [
  { ...USUAL, rows: 100 },
  { ...USUAL, rows: 500_000 },
  { shape: 'long quoted non-ASCII text', rows: 50_000, fields: [WHOLE, PROSE] },
  { shape: 'nested', rows: 100_000, fields: [WHOLE, ORDER] },
  { shape: '500 columns, mostly null', rows: 10_000, fields: new Array<Field>(500).fill(SPARSE) },
];

/** The landing of one source in each format, beside the server's own COPY of the CSV. */
export async function compareShapes(site: Site): Promise<void> {
  const { bench } = site;
  for (const [index, { shape, rows, fields }] of SHAPES.entries()) {
    const name = `landing ${bench.scaled(rows).toLocaleString('en')} rows, ${shape}`;
    if (!bench.wants(name)) continue;
    const base = join(bench.folder, `shape-${index}`);
    await writeInputs(base, fields, bench.scaled(rows));
    await bench.compare({ name, runs: 1, contenders: await contendersFor(site, base, fields) });
  }
}

function columnsOf(fields: readonly Field[]): { name: string; type: string }[] {
  return fields.map(({ type }, slot) => ({ name: `c${slot}`, type }));
}

async function contendersFor(
  site: Site,
  base: string,
  fields: readonly Field[],
): Promise<Contender[]> {
  const { postgres } = site;
  const db = postgres.url;
  const names = columnsOf(fields).map(({ name }) => name);
  const setting = {
    before: () => reset(postgres),
    outcome: () => contentOf(postgres, { landing_rows: names.join() }),
  };
  const ours = (name: string, command: string[]): Contender => ({
    name,
    role: 'ours',
    command,
    ...setting,
  });
  const loadOf = (extension: string) => ({ model: modelPath(base, extension), sources: {} });
  const objects = { model: modelPath(base, 'json'), db, file: `${base}.json` };
  const create = `create table landing_rows (${fields.map(({ sql }, slot) => `c${slot} ${sql}`)})`;
  const copy = `\\copy landing_rows from '${base}.csv' csv header`;
  const psql = [postgres.psql, db, '-Xq1', '-c', create, '-c', copy];
  return [
    ...Object.entries(FORMATS).map(([name, extension]) =>
      ours(name, runCommand(db, loadOf(extension))),
    ),
    ours('library, CSV', nodeJob(JOBS, 'load', { ...loadOf('csv'), db })),
    { ...ours('library, objects', nodeJob(JOBS, 'loadObjects', objects)), runs: 1 },
    { name: 'psql \\copy', role: 'peer', command: psql, ...setting },
    await loadFloor(site, loadOf('csv'), setting.before),
  ];
}

const modelPath = (base: string, extension: string) => `${base}-${extension}-model.json`;

async function writeInputs(base: string, fields: readonly Field[], count: number): Promise<void> {
  const columns = columnsOf(fields);
  const random = seededRandom(1);
  const rows = Array.from({ length: count }, () => fields.map(({ make }) => make(random)));
  const csv = [columns.map(({ name }) => name), ...rows]
    .map((row) => row.map(csvField).join())
    .join('\n');
  const objects = rows.map((row) =>
    Object.fromEntries(row.flatMap((value, slot) => (value === null ? [] : [[`c${slot}`, value]]))),
  );
  await writeFile(`${base}.csv`, csv);
  await writeFile(`${base}.csv.gz`, gzipSync(csv, { level: 1 }));
  await writeFile(`${base}.json`, objects.map((object) => JSON.stringify(object)).join('\n'));
  await writeDataset(`${base}.parquet`, objects, { metadata: { columns } });
  for (const extension of Object.values(FORMATS)) {
    const [format] = extension.split('.');
    const rows = { format, mode: 'log', location: `${base}.${extension}`, metadata: { columns } };
    await writeFile(
      modelPath(base, extension),
      JSON.stringify({ name: 'shape', sources: { rows } }),
    );
  }
}

function csvField(value: unknown): string {
  if (value === null) return '';
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
