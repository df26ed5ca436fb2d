import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type Random, seededRandom } from '@lakekit/testkit';

type Column = readonly [name: string, type: string, value: (row: number, random: Random) => string];
export type Shape = readonly Column[];

const WORDS = 'oak elm fir ash yew birch maple cedar larch aspen alder beech'.split(' ');
const FOREIGN_WORDS = 'größe café naïve 東京 данные ελιά 😀 søster'.split(' ');
const ROWS_PER_CHUNK = 2000;

const words = (random: Random, count: number, from = WORDS) =>
  Array.from({ length: count }, () => random.pick(from)).join(' ');
const money = (random: Random, most: number) => (random.below(most * 100) / 100).toFixed(2);
const instant = (random: Random) => new Date(1.6e12 + random.below(1e8) * 1000).toISOString();

const ID: Column = ['id', 'bigint', (row) => String(row + 1)];
const KIND: Column = ['kind', 'text', (_, random) => random.pick(WORDS)];
const PRICE: Column = ['price', 'numeric', (_, random) => money(random, 1000)];
const UNITS: Column = ['units', 'bigint', (_, random) => String(random.below(100_000))];

export const SHAPES = {
  /** 25 MB for a million rows. */
  narrow: [ID, KIND, PRICE, UNITS],
  /** 2 MB for 100,000 rows. */
  slim: [ID, KIND, ['price', 'numeric', (_, random) => money(random, 100_000)]],
  /** 80 MB for 500,000 rows. */
  quoted: [
    ID,
    ['sku', 'text', (_, random) => `${random.pick(WORDS)}-${random.below(1e9).toString(36)}`],
    ['name', 'text', (_, random) => words(random, 3)],
    [
      'description',
      'text',
      (_, random) => `"${words(random, 9)}, ""${words(random, 1)}"" ${words(random, 10)}"`,
    ],
    PRICE,
  ],
  'text keys in no order': [
    ['id', 'text', (row) => `k${(Math.imul(row, 0x9e3779b1) >>> 0).toString(36)}`],
    KIND,
    PRICE,
    UNITS,
  ],
  '500 columns': [
    ID,
    ...Array.from({ length: 499 }, (_, at): Column => [`c${at}`, UNITS[1], UNITS[2]]),
  ],
  'long non-ASCII text': [ID, ['body', 'text', (_, random) => words(random, 100, FOREIGN_WORDS)]],
  'mostly null': [
    ID,
    ...Array.from(
      { length: 30 },
      (_, at): Column => [
        `c${at}`,
        'numeric',
        (_, random) => (random.below(20) === 0 ? money(random, 100) : ''),
      ],
    ),
  ],
  'decimals and timestamps': [
    ID,
    ['amount', 'numeric', (_, random) => `${random.below(1e9)}.${100_000 + random.below(900_000)}`],
    ['sent', 'timestamptz', (_, random) => instant(random)],
    ['due', 'date', (_, random) => instant(random).slice(0, 10)],
  ],
  'long ids, flags and offsets': [
    ['id', 'bigint', (row) => `17000000${String(row).padStart(11, '0')}`],
    ['is_paid', 'boolean', (_, random) => random.pick(['true', 'false'])],
    ['sent', 'timestamptz', (_, random) => instant(random).replace('Z', '+01')],
    ['opens', 'time', (_, random) => instant(random).slice(11, 19)],
  ],
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

export interface FileOptions {
  readonly first?: number;
  /** Gives every hundredth row another second value. */
  readonly isChanged?: boolean;
}

export function* cellsOf(
  shape: Shape,
  rows: number,
  options: FileOptions = {},
): Generator<string[]> {
  const { first = 0, isChanged } = options;
  const random = seededRandom(first + 1);
  for (let row = first; row < first + rows; row++) {
    const cells = shape.map(([, , value]) => value(row, random));
    yield isChanged && row % 100 === 0 ? cells.with(1, 'changed') : cells;
  }
}

/** CSV or JSON Lines, plain or gzipped, by the path's ending. */
export function writeRows(
  path: string,
  shape: Shape,
  rows: number,
  options?: FileOptions,
): Promise<void> {
  const isJson = path.endsWith('.jsonl');
  const member = (cell: string, at: number) => {
    const [name, type] = shape[at] as Column;
    return `"${name}":${type === 'text' ? JSON.stringify(cell) : cell}`;
  };
  function* chunks() {
    let lines = isJson ? [] : [`${shape.map(([name]) => name)}\n`];
    for (const cells of cellsOf(shape, rows, options)) {
      if (lines.push(isJson ? `{${cells.map(member)}}\n` : `${cells}\n`) < ROWS_PER_CHUNK) continue;
      yield lines.join('');
      lines = [];
    }
    yield lines.join('');
  }
  const file = createWriteStream(path);
  return path.endsWith('.gz') ? pipeline(chunks, createGzip(), file) : pipeline(chunks, file);
}

export function definitionOf(shape: Shape): string {
  return shape.map(([name, type]) => `${name} ${type}`).join(', ');
}
