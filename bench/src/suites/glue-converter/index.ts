import { awsEnv, startDelayProxy } from '@lakekit/testkit';
import { startMemoryGlue } from '@lakekit/testkit/glue/index';
import type { Bench } from '../../harness/contender.ts';
import {
  compareAddColumn,
  compareDiscover,
  compareNothingToDo,
  compareRegister,
} from './partitions.ts';
import { DELAY_MS, USUAL_WIDTH } from './rig.ts';
import { compareDeploy, comparePull, timeConvert } from './tables.ts';

export default async function suite(bench: Bench): Promise<void> {
  const glue = bench.own(await startMemoryGlue());
  const delayed = bench.own(await startDelayProxy(glue.endpoint, DELAY_MS));
  const rig = { bench, glue, env: awsEnv(delayed.endpoint) };
  for (const count of [10, 10_000, 100_000]) {
    await compareRegister(rig, bench.scaled(count), USUAL_WIDTH);
  }
  await compareRegister(rig, bench.scaled(1000), 500);
  await compareNothingToDo(rig, bench.scaled(10_000));
  await compareAddColumn(rig, bench.scaled(10_000));
  await compareDiscover(rig, bench.scaled(2000), 1);
  await compareDiscover(rig, 2, bench.scaled(3000));
  for (const count of [1, 100]) await compareDeploy(rig, bench.scaled(count));
  for (const width of [USUAL_WIDTH, 500]) await comparePull(rig, width);
  for (const width of [USUAL_WIDTH, 500, 5000]) await timeConvert(rig, width);
}
