import { type ColumnDict, Metadata } from '@lakekit/metadata';
import type { Row } from '@lakekit/metadata/arrow';
import { formatCount } from '@lakekit/metadata/internal/cli';
import { type Random, seededRandom } from '@lakekit/testkit';

interface GeneratedColumn extends ColumnDict {
  readonly value: (random: Random, row: number) => unknown;
}

const CITIES = ['Amsterdam', 'Berlin', 'Cairo', 'Delhi', 'Edinburgh', 'Fukuoka', 'Geneva'];
const PHRASES = ['ein schöner Tag ', '東京の天気は晴れ ', 'привет, мир ', 'plain words too '];
const START = Date.UTC(2024, 0, 1);

const USUAL: GeneratedColumn[] = [
  { name: 'id', type: 'int64', value: (_, row) => BigInt(row) },
  { name: 'quantity', type: 'int32', value: (random) => random.below(1000) },
  { name: 'price', type: 'float64', value: (random) => random.below(1e6) / 100 },
  { name: 'score', type: 'float64', value: (random) => (random.below(10) ? random.next() : null) },
  { name: 'city', type: 'string', value: (random) => random.pick(CITIES) },
  { name: 'code', type: 'string', value: (random) => `C-${random.below(1e9).toString(36)}` },
  { name: 'paid', type: 'bool', value: (random) => random.below(2) === 0 },
  {
    name: 'at',
    type: 'timestamp(ms, UTC)',
    value: (random) => new Date(START + random.below(3e10)),
  },
];

function longText(random: Random): string {
  return Array.from({ length: 20 }, () => random.pick(PHRASES)).join('');
}

function mostlyNull(column: GeneratedColumn): GeneratedColumn {
  return {
    ...column,
    value: (random, row) => (random.below(20) ? null : column.value(random, row)),
  };
}

function nthColumn(index: number): GeneratedColumn {
  return { ...(USUAL[index % USUAL.length] as GeneratedColumn), name: `c${index}` };
}

const SHAPES = {
  usual: USUAL,
  '500 columns': Array.from({ length: 500 }, (_, index) => nthColumn(index)),
  'long non-ASCII text': [nthColumn(0), { name: 'text', type: 'string', value: longText }],
  'mostly null': USUAL.map(mostlyNull),
  'decimals and timestamps': [
    { name: 'amount', type: 'decimal128(12,2)', value: (r) => (r.below(1e9) / 100).toFixed(2) },
    { name: 'at', type: 'timestamp(us, UTC)', value: (r) => new Date(START + r.below(3e10)) },
  ],
  nested: [
    { name: 'tags', type: 'list<string>', value: (r) => CITIES.slice(r.below(CITIES.length)) },
    {
      name: 'at',
      type: 'struct<x:float64,y:float64>',
      value: (r) => ({ x: r.next(), y: r.next() }),
    },
  ],
} satisfies Record<string, GeneratedColumn[]>;

export interface Input {
  readonly shape: keyof typeof SHAPES;
  readonly rows: number;
  /** Caps the runs of all its workloads. */
  readonly runs?: number;
}

export function labelOf({ shape, rows }: Input): string {
  return `${formatCount(rows, 'row')}, ${shape}`;
}

export function runsOf({ runs }: Input): number {
  return runs ?? Number.POSITIVE_INFINITY;
}

function schemaOf(columns: readonly GeneratedColumn[]): Metadata {
  return Metadata.from({
    name: 'bench',
    columns: columns.map(({ name, type }) => ({ name, type })),
  });
}

export function schemaOfWidth(width: number): Metadata {
  return schemaOf(Array.from({ length: width }, (_, index) => nthColumn(index)));
}

export function generate(input: Input): { metadata: Metadata; rows: Row[] } {
  const columns: GeneratedColumn[] = SHAPES[input.shape];
  const random = seededRandom(1);
  const makeRow = (_: unknown, row: number) =>
    Object.fromEntries(columns.map(({ name, value }) => [name, value(random, row)]));
  return {
    metadata: schemaOf(columns),
    rows: Array.from({ length: input.rows }, makeRow),
  };
}
