import {
  type CbsTable,
  generateCbsTable,
  type Row,
  startCbsStandIn,
} from '@lakekit/testkit/odata/index';
import { type Bench, type Contender, nodeJob } from '../../harness/contender.ts';
import { Contenders, PEERS } from './contenders.ts';

interface Case {
  readonly name: string;
  readonly table: (scaled: Bench['scaled']) => CbsTable;
  readonly contenders: (all: Contenders) => (Contender | Promise<Contender>)[];
  /** For each page of figures. */
  readonly delayMs?: number;
  /** Too large to keep, so the stand-in makes each page when it is asked for. */
  readonly isHuge?: boolean;
}

/** 1,000 observations for each region. */
const observations = (regions: number) => generateCbsTable({ regions, years: 20, measures: 10 }).v4;
const usual: Case['table'] = (scaled) => observations(scaled(2000));
const wide = (regions: number, measures: number) =>
  generateCbsTable({ regions, years: 20, measures }).v3;

const everyPeer: Case['contenders'] = (all) => [
  all.cbs('odata-parquet cbs'),
  ...Object.entries(PEERS).map(([name, job]) => all.python(name, job)),
  all.python('fetching alone', 'only_fetch', 'floor'),
];
const bestPeers: Case['contenders'] = (all) => [
  all.cbs('odata-parquet cbs'),
  all.python('DuckDB', PEERS.DuckDB),
  all.python('tuned pyarrow', PEERS['tuned pyarrow']),
];

const CASES: readonly Case[] = [
  { name: 'v4, 2M observations', table: usual, contenders: everyPeer },
  {
    name: 'v3, 200k rows of 63 columns',
    table: (scaled) => wide(scaled(2000), 60),
    contenders: everyPeer,
  },
  {
    name: 'v3, 20k rows of 503 columns',
    table: (scaled) => wide(scaled(200), 500),
    contenders: bestPeers,
  },
  { name: 'v4, 1,000 observations', table: () => observations(1), contenders: bestPeers },
  {
    name: 'v4, 500k rows with long non-ASCII text',
    table: (scaled) => withText(observations(scaled(500))),
    contenders: bestPeers,
  },
  {
    name: '500 ms of delay a page',
    table: usual,
    delayMs: 500,
    contenders: (all) => [
      all.cbs('odata-parquet cbs'),
      { ...all.cbs('only following links', '--concurrency', '1'), role: 'peer' },
    ],
  },
  {
    name: 'options on 2M observations',
    table: usual,
    contenders: (all) => [
      all.cbs('odata-parquet cbs'),
      all.cbs('--workers 0', '--workers', '0'),
      all.cbs('--labels --periods', '--labels', '--periods'),
      all.cbs('--wide', '--wide'),
      all.get('get'),
      all.get('get --two-pass', '--two-pass'),
      {
        name: 'scanCbsTable, with no file',
        role: 'floor',
        command: nodeJob(new URL('./jobs.js', import.meta.url), 'scan', {
          id: '90001NED',
          root: all.root,
        }),
      },
    ],
  },
  {
    name: 'memory at 20M observations',
    table: (scaled) => observations(scaled(20_000)),
    isHuge: true,
    contenders: (all) => [all.cbs('odata-parquet cbs')],
  },
];

export default async function suite(bench: Bench): Promise<void> {
  for (const each of CASES) if (bench.wants(each.name)) await compare(bench, each);
}

async function compare(bench: Bench, { name, delayMs = 0, isHuge, ...each }: Case): Promise<void> {
  const table = each.table(bench.scaled);
  const cbs = await startCbsStandIn({ tables: [table], cache: !isHuge });
  try {
    const all = new Contenders(cbs, table, bench.folder);
    if (!isHuge) await all.warm();
    cbs.intercept(({ url }, reply) =>
      url.pathname.endsWith('/Observations') ? { ...reply, delayMs } : reply,
    );
    const contenders = await Promise.all(each.contenders(all));
    await bench.compare({ name, contenders, ...(isHuge && { runs: 1 }) });
  } finally {
    await cbs.stop();
  }
}

function withText(table: CbsTable): CbsTable {
  const rows = table.sets.Observations ?? [];
  const at = (index: number): Row => {
    const StringValue = `Súdwest-Fryslân ${index}: "één" cijfer\r\n`.repeat(5).trim();
    return { ...rows.at(index), StringValue };
  };
  return { ...table, sets: { ...table.sets, Observations: { length: rows.length, at } } };
}
