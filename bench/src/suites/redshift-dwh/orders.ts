import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { forgetFile } from '@lakekit/redshift-dwh';
import { commandOf, seededRandom } from '@lakekit/testkit';
import type { Contender } from '../../harness/contender.ts';
import {
  COMMAND,
  commandAndLibrary,
  type Load,
  loadFloor,
  type Setting,
  type Site,
} from './contenders.ts';
import { contentOf, type Restore, reset, snapshot } from './database.ts';
import { serverFloor } from './recording.ts';

const DAYS = 30;
const LINES_PER_ORDER = 4;
const ORDERS_PER_CUSTOMER = 10;
const PRODUCTS = 5000;

const COLUMNS = {
  customers: { customer: 'int32', tier: 'string', changed: 'date32' },
  orders: { order_id: 'int64', customer: 'int32', ordered: 'date32' },
  lines: {
    order_id: 'int64',
    line: 'int32',
    sku: 'string',
    amount: 'decimal128(10,2)',
    sent: 'date32',
  },
};

const VARIANTS = [
  { name: 'orders', corrects: false, size: 500_000 },
  { name: 'orders with corrections and snapshots', corrects: true, size: 100_000 },
];

/** Order lines that reach their customer's history through their order: a month, and one more day. */
export async function compareOrders(site: Site): Promise<void> {
  const { bench, postgres } = site;
  const outcome = () => contentOf(postgres, { customer: '*', line: '*', days: '*' });
  const empty = () => reset(postgres);
  for (const { name, corrects, size } of VARIANTS) {
    const lines = bench.scaled(size);
    const [first = '', forget = '', next = ''] = ['first load', 'forget a day', 'one more day'].map(
      (job) => `${name}, ${job}, ${lines.toLocaleString('en')} lines`,
    );
    if (![first, forget, next].some((job) => bench.wants(job))) continue;
    const folder = await mkdtemp(join(bench.folder, 'orders-'));
    const load = { model: join(folder, 'model.json'), sources: {} };
    const compare = async (
      job: string,
      runs: number,
      before: Restore,
      others: Contender[] = [],
    ) => {
      const floor = await loadFloor(site, load, before);
      const contenders = [...commandAndLibrary(site, load, { before, outcome }), ...others, floor];
      if (bench.wants(job)) await bench.compare({ name: job, runs, contenders });
    };
    await writeFile(load.model, JSON.stringify(modelOf(corrects)));
    for (let day = 0; day < DAYS; day++) await writeDay(folder, day, lines, corrects);
    // Recording the floor loads the month, which leaves the state that the next day starts from.
    await compare(first, 1, empty);
    const setting = { before: await snapshot(postgres), outcome };
    if (corrects && bench.wants(forget)) {
      await bench.compare({ name: forget, contenders: await forgetters(site, load, setting) });
    }
    await writeDay(folder, DAYS, lines, corrects);
    const piped = pipe(site, load, join(folder, 'lines', `${dateOf(DAYS)}.csv`), setting);
    await compare(next, 2, setting.before, [piped]);
  }
}

async function forgetters(
  { bench, postgres }: Site,
  { model }: Load,
  setting: Setting,
): Promise<Contender[]> {
  const file = `lines/${dateOf(DAYS / 2)}.csv`;
  const command = [COMMAND, 'forget', model, file, '--db', postgres.url];
  return [
    { name: 'command', role: 'ours', command, ...setting },
    await serverFloor(bench, postgres, setting.before, (db) => forgetFile(model, file, { db })),
  ];
}

/** The day's lines come from pg-ingest, and its other files from their folders. */
function pipe({ postgres }: Site, { model }: Load, file: string, setting: Setting): Contender {
  const line = '"$0" "$1" scan "$2" --arrow | "$0" "$3" run "$4" --db "$5" --source lines=-';
  const words = [process.execPath, commandOf('pg-ingest'), file, COMMAND, model, postgres.url];
  return { name: 'pipe', role: 'ours', command: ['sh', '-c', line, ...words], ...setting };
}

function dateOf(day: number): string {
  return new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10);
}

function modelOf(corrects: boolean): object {
  const sources = Object.entries(COLUMNS).map(([location, types]) => {
    const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
    return [location, { location, format: 'csv', mode: 'log', metadata: { columns } }];
  });
  const customer = {
    source: 'customers',
    key: ['customer'],
    surrogateKey: 'customer_key',
    rule: { history: 'changed' },
    ...(corrects && { missing: 'close' }),
    columns: { customer: 'customer', tier: 'tier' },
  };
  const header = {
    source: 'orders',
    on: { order_id: 'order_id' },
    columns: { customer: 'customer', ordered: { references: 'days' } },
    unmatched: 'fail',
  };
  const who = { dimension: 'customer', on: { customer: 'customer' }, asOf: 'ordered' };
  const line = {
    source: 'lines',
    grain: ['order_id', 'line'],
    ...(corrects && { rule: { latest: 'sent' } }),
    columns: { order_id: 'order_id', line: 'line', sku: 'sku' },
    measures: { amount: 'amount' },
    lookups: { header, who: { ...who, unmatched: 'unknown' } },
  };
  return {
    name: 'orders',
    sources: Object.fromEntries(sources),
    dimensions: { days: { calendar: {} }, customer },
    facts: { line },
  };
}

/**
 * A hundredth of the customers change each day. With `corrects`, so does a line of every 25th order,
 * and the customers come as a whole snapshot.
 */
async function writeDay(
  folder: string,
  day: number,
  lines: number,
  corrects: boolean,
): Promise<void> {
  const random = seededRandom(day);
  const date = dateOf(day);
  const perDay = Math.ceil(lines / LINES_PER_ORDER / DAYS);
  const customers = Math.ceil((perDay * DAYS) / ORDERS_PER_CUSTOMER);
  const ids = numbersBelow(perDay).map((slot) => day * perDay + slot);
  const corrected = corrects && day > 0 ? ids.filter((id) => id % 25 === 0) : [];
  const lineOf = (id: number, line: number) => {
    const amount = (random.below(1e5) / 100).toFixed(2);
    return [id, line, `sku-${random.below(PRODUCTS)}`, amount, date];
  };
  const rows = {
    customers: numbersBelow(customers)
      .filter((customer) => corrects || day === 0 || customer % 100 === day)
      .map((customer) => [customer, `tier ${customer % 100 <= day ? customer % 100 : 0}`, date]),
    orders: ids.map((id) => [id, random.below(customers), date]),
    lines: [
      ...ids.flatMap((id) => numbersBelow(LINES_PER_ORDER).map((line) => lineOf(id, line))),
      ...corrected.map(() => lineOf(random.below(day * perDay), 0)),
    ],
  };
  for (const name of ['customers', 'orders', 'lines'] as const) {
    await mkdir(join(folder, name), { recursive: true });
    const text = [Object.keys(COLUMNS[name]), ...rows[name]].join('\n');
    await writeFile(join(folder, name, `${date}.csv`), text);
  }
}

function numbersBelow(limit: number): number[] {
  return [...new Array(limit).keys()];
}
