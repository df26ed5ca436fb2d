import { startPostgres } from '@lakekit/testkit';
import type { Bench } from '../../harness/contender.ts';
import { compareEmbedded } from './embedded.ts';
import { compareOrders } from './orders.ts';
import { compareShapes } from './shapes.ts';
import { Month } from './sparkify.ts';
import { compareTinyFiles } from './tiny-files.ts';

export default async function suite(bench: Bench): Promise<void> {
  const site = { bench, postgres: bench.own(await startPostgres({ durable: true })) };
  await new Month(site, 1000).firstLoad();

  const usual = new Month(site, 100_000);
  await usual.firstLoad();
  await usual.fullRefresh();
  await usual.query();
  await usual.check();

  const large = new Month(site, 1_000_000, 1);
  await large.firstLoad();
  await large.oneMoreDay();
  await large.nothingNew();
  await large.chainedLookups();

  await compareOrders(site);
  await compareTinyFiles(site);
  await compareEmbedded(site, 1000, 2);
  await compareEmbedded(site, 100_000, 1);
  await compareShapes(site);
}
