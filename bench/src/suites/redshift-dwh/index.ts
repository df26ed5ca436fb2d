import { startPostgres } from '@lakekit/testkit';
import type { Bench } from '../../harness/contender.ts';
import { compareShapes } from './shapes.ts';
import { compareEmbedded, compareFirstLoad, compareNextDay, compareTinyFiles } from './sparkify.ts';

export default async function suite(bench: Bench): Promise<void> {
  const postgres = bench.own(await startPostgres({ durable: true }));
  await compareFirstLoad(bench, postgres, { events: 1000, songs: 100 });
  await compareFirstLoad(bench, postgres, { events: 100_000, songs: 10_000 });
  await compareFirstLoad(bench, postgres, { events: 1_000_000, songs: 100_000 });
  await compareNextDay(bench, postgres, { events: 1_000_000, songs: 100_000 }, 'latest');
  await compareNextDay(bench, postgres, { events: 100_000, songs: 10_000 }, 'history');
  await compareTinyFiles(bench, postgres);
  await compareEmbedded(bench, { events: 100_000, songs: 10_000 });
  await compareShapes(bench, postgres);
}
