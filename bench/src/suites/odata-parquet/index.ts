import { type CbsStandIn, generateCbsTable } from '@lakekit/testkit/odata/index';
import { type Bench, type Contender, once } from '../../harness/contender.ts';
import { Contenders, type Task } from './contenders.ts';
import { info, search, unchanged } from './look-ups.ts';
import {
  observations,
  pageUrls,
  type Service,
  serveCatalogue,
  serveCopies,
  serveOrders,
  serveTable,
  serveTables,
  warm,
  withText,
} from './services.ts';

type Entrants = (Contender | Promise<Contender>)[];
type Workloads<Each> = Record<
  string,
  (all: Contenders, service: Each) => Entrants | Promise<Entrants>
>;

const LABELS = ['RegioS_label', 'Perioden_label', 'Measure_label', 'Measure_unit'];
const PERIOD_PARTS = ['Perioden_start', 'Perioden_end', 'Perioden_frequency'];
const TEN_IDS = Array.from({ length: 10 }, (_, at) => `${10_000 + at}NED`);

const asText = (names: string[]) => Object.fromEntries(names.map((name) => [name, 'string']));
const wide = (regions: number, measures: number) =>
  generateCbsTable({ regions, years: 20, measures }).v3;

const fastPeers = (all: Contenders, task?: Task) => [
  all.peer('polars', task),
  all.peer('tuned pyarrow', task),
];
const againstBest = (all: Contenders) => [
  all.cbs('cbs'),
  ...fastPeers(all),
  all.peer('DuckDB').then(once),
  all.encodingAlone(),
];
const againstAll = (all: Contenders) => [
  ...againstBest(all),
  once(all.library()),
  all.peer('ndjson, then pyarrow').then(once),
  all.fetchingAlone(),
];
const orders = (all: Contenders) => [
  all.get('get'),
  once(all.library()),
  all.peer('tuned pyarrow'),
  all.peer('DuckDB'),
  all.encodingAlone(),
  all.fetchingAlone(),
];

const otherWays = (all: Contenders, { server }: Service): Entrants => {
  const oauth = ['--oauth', `tokenUrl=${server.url}/token`, '--oauth', 'clientId=bench'];
  const signedIn = all.get('get --oauth --types', ...oauth, '--types', 'Total=decimal128(20,2)');
  return [
    once(all.pipe()),
    once(all.get('get --delta', '--delta')),
    once({ ...signedIn, env: { LAKEKIT_OAUTH_CLIENT_SECRET: 'dummy' } }),
    once({ ...all.get('get'), role: 'floor' }),
  ];
};

export default async function suite(bench: Bench): Promise<void> {
  const { scaled } = bench;
  const regions = scaled(2000);
  await compare(bench, () => serveTable(observations(regions)), usualWorkloads(bench, regions));
  await compare(bench, () => serveCopies(Math.max(scaled(200), 2)), {
    'v4, 20M observations': (all) => [once(all.cbs('cbs')), all.peer('tuned pyarrow').then(once)],
  });
  await compare(bench, () => serveTable(observations(1)), {
    'v4, 1,000 observations': (all) => [...againstBest(all), all.library()],
    'info on a table': (_, service) => info(service),
  });
  await compare(bench, () => serveCatalogue(scaled(5000)), {
    'search among 5,000 tables': (_, service) => search(service),
  });
  await compare(bench, () => serveTable(withText(observations(scaled(500)))), {
    'v4, 500k rows of long escaped text': againstBest,
  });
  await compare(bench, () => serveTable(wide(regions, 60)), {
    'v3, 200k rows of 63 columns': againstAll,
  });
  await compare(bench, () => serveTables(TEN_IDS), {
    'ten small tables': (all) => [
      all.cbs('cbs', ...TEN_IDS.slice(1)),
      { ...all.cbs('one of them'), role: 'floor' },
    ],
  });
  await compare(bench, () => serveOrders(scaled(500_000), 50_000), {
    '500k nested orders, gzip, 10 pages': orders,
    '500k orders, other ways to get them': otherWays,
  });
  await compare(bench, () => serveOrders(scaled(200_000), 200), {
    '200k nested orders, gzip, 1,000 pages': orders,
  });
}

function usualWorkloads({ folder }: Bench, regions: number): Workloads<Service<CbsStandIn>> {
  return {
    'v4, 2M observations': (all) => [
      all.cbs('cbs'),
      once(all.library()),
      once(all.get('get')),
      ...fastPeers(all),
      all.peer('DuckDB'),
      all.peer('running DuckDB, from disk'),
      all.peer('ndjson, then pyarrow').then(once),
      all.encodingAlone(),
      all.fetchingAlone(),
    ],
    '2M, the check of the keys': (all) => [
      all.get('get'),
      { ...all.get('get --no-key', '--no-key'), role: 'floor' },
    ],
    '2M to Arrow, no file': (all) => [
      all.scan('scanCbsTable'),
      once(all.scan('scanEntitySet')),
      ...fastPeers(all, { writes: false }),
      all.fetchingAlone(),
    ],
    '2M with labels and periods': (_, service) => {
      const checked = { ...service.types, ...asText([...LABELS, ...PERIOD_PARTS]) };
      const all = new Contenders(service, folder, checked);
      const floor = all.encodingAlone({ labels: true, periods: true });
      return [
        all.cbs('cbs', '--labels', '--periods'),
        all.peer('polars', { shape: 'labels' }),
        floor,
      ];
    },
    '2M, long and wide': (_, service) => {
      const checked = { ...asText(['RegioS', 'Perioden']), M000001: 'float64', M000010: 'float64' };
      const all = new Contenders(service, folder, checked);
      return [all.cbs('cbs --wide', '--wide'), all.peer('polars', { shape: 'wide' })];
    },
    '2M, types from all rows': (all) => [
      all.get('get --two-pass', '--two-pass'),
      all.peer('tuned pyarrow', { infers: true }),
      all.peer('polars', { infers: true }).then(once),
    ],
    '200k of the 2M by --where': async (_, service) => {
      const filter = encodeURIComponent("Measure eq 'M000001'");
      const first = `${service.urls[0]}?$filter=${filter}`;
      const urls = pageUrls(first, regions * 100, 100_000);
      const all = new Contenders({ ...service, urls }, folder);
      const ours = all.cbs('cbs --where', '--where', 'Measure=M000001');
      // Ours also asks for pages past the end, and the stand-in is slow to filter.
      await warm(pageUrls(first, (urls.length + 5) * 100_000, 100_000));
      await warm([`${first}&$skip=${regions * 100}&$top=1`]);
      return [ours, ...fastPeers(all)];
    },
    '2M, unchanged': (_, service) => unchanged(service, folder),
    '2M, 500 ms of delay a page': (all, { server }) => {
      server.intercept(({ url }, reply) =>
        url.pathname.endsWith('/Observations') ? { ...reply, delayMs: 500 } : reply,
      );
      const inTurn = all.cbs('only following links', '--concurrency', '1');
      return [once(all.cbs('cbs')), once({ ...inTurn, role: 'peer' })];
    },
  };
}

/** Runs the workloads that are wanted on one service, which is started only for those. */
async function compare<Each extends Service>(
  bench: Bench,
  serve: () => Promise<Each>,
  workloads: Workloads<Each>,
): Promise<void> {
  const wanted = Object.entries(workloads).filter(([name]) => bench.wants(name));
  if (wanted.length === 0) return;
  const service = await serve();
  try {
    for (const [name, enter] of wanted) {
      const entrants = await enter(new Contenders(service, bench.folder), service);
      await bench.compare({ name, contenders: await Promise.all(entrants) });
    }
  } finally {
    await service.server.stop();
  }
}
