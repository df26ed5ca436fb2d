import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeDataset } from '@lakekit/s3-dataset';
import { commandOf, type PostgresServer, type Random, seededRandom } from '@lakekit/testkit';
import type { Bench, Contender } from '../../harness/contender.ts';
import { contentOf, reset } from './database.ts';

interface Field {
  readonly type: string;
  readonly sql: string;
  readonly make: (random: Random) => string | number | null;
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

const SHAPES = [
  {
    shape: 'decimals and timestamps',
    rows: 500_000,
    fields: [WHOLE, MONEY, MONEY, MOMENT, MOMENT],
  },
  { shape: 'long quoted non-ASCII text', rows: 100_000, fields: [WHOLE, PROSE] },
  { shape: '500 columns, mostly null', rows: 20_000, fields: new Array<Field>(500).fill(SPARSE) },
];

/** The landing of one source in each format, beside the server's own COPY of the CSV. */
export async function compareShapes(bench: Bench, postgres: PostgresServer): Promise<void> {
  for (const [index, { shape, rows, fields }] of SHAPES.entries()) {
    const name = `landing: ${shape}, ${bench.scaled(rows)} rows`;
    if (!bench.wants(name)) continue;
    const base = join(bench.folder, `shape-${index}`);
    const columns = fields.map(({ type }, slot) => ({ name: `c${slot}`, type }));
    await writeInputs(base, fields, columns, bench.scaled(rows));
    const common = {
      before: () => reset(postgres),
      outcome: () =>
        contentOf(postgres, { landing_rows: columns.map((column) => column.name).join() }),
    };
    const contenders: Contender[] = [];
    for (const file of ['csv', 'csv.gz', 'json', 'parquet']) {
      const source = {
        format: file.split('.')[0],
        mode: 'log',
        location: `${base}.${file}`,
        metadata: { columns },
      };
      const model = `${base}-${file}-model.json`;
      await writeFile(model, JSON.stringify({ name: 'shape', sources: { rows: source } }));
      contenders.push({
        ...common,
        name: file,
        role: 'ours',
        command: [commandOf('redshift-dwh'), 'run', model, '--db', postgres.url],
      });
    }
    const create = `create table landing_rows (${fields.map(({ sql }, slot) => `c${slot} ${sql}`)})`;
    const copy = `\\copy landing_rows from '${base}.csv' csv header`;
    contenders.push({
      ...common,
      name: 'psql \\copy of the csv',
      role: 'peer',
      command: [postgres.psql, postgres.url, '-Xq1', '-c', create, '-c', copy],
    });
    await bench.compare({ name, contenders });
  }
}

async function writeInputs(
  base: string,
  fields: readonly Field[],
  columns: readonly { name: string; type: string }[],
  count: number,
): Promise<void> {
  const random = seededRandom(1);
  const rows = Array.from({ length: count }, () => fields.map(({ make }) => make(random)));
  const quote = (value: unknown) =>
    /[",]/.test(String(value)) ? `"${String(value).replaceAll('"', '""')}"` : value;
  const csv = [columns.map(({ name }) => name), ...rows]
    .map((row) => row.map(quote).join())
    .join('\n');
  const objects = rows.map((row) =>
    Object.fromEntries(row.flatMap((value, slot) => (value === null ? [] : [[`c${slot}`, value]]))),
  );
  await writeFile(`${base}.csv`, csv);
  await writeFile(`${base}.csv.gz`, gzipSync(csv, { level: 1 }));
  await writeFile(`${base}.json`, objects.map((object) => JSON.stringify(object)).join('\n'));
  await writeDataset(`${base}.parquet`, objects, { metadata: { columns } });
}
