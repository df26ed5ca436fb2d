import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { loadWarehouse } from '@lakekit/redshift-dwh';
import { outputOf } from '@lakekit/testkit';
import { writeSparkify } from '@lakekit/testkit/redshift/index';
import { nodeJob } from '../../harness/contender.ts';
import { JOBS, runCommand, type Site } from './contenders.ts';
import { reset } from './database.ts';
import { record } from './recording.ts';

/** A first load into a folder that has no database yet. */
export async function compareEmbedded(
  { bench, postgres }: Site,
  fullEvents: number,
  runs: number,
): Promise<void> {
  const events = bench.scaled(fullEvents);
  const name = `embedded, first load, ${events.toLocaleString('en')} events`;
  if (!bench.wants(name)) return;
  const folder = await mkdtemp(join(bench.folder, 'embedded-'));
  const sources = await writeSparkify(folder, { events, songs: bench.scaled(fullEvents / 10) });
  const db = join(folder, 'db');
  const load = { model: 'sparkify', sources };
  const [program = '', ...args] = runCommand(db, load);
  const before = () => rm(db, { recursive: true, force: true });
  const makeEmpty = async () => {
    await before();
    await outputOf(program, [...args, '--dry-run']);
  };
  await reset(postgres);
  const statements = await record(bench, postgres, (client) =>
    loadWarehouse('sparkify', { sources, db: client }),
  );
  const outcome = async (stdout: string) =>
    JSON.parse(stdout).tables.map(({ rows }: { rows: number }) => rows);
  const replay = nodeJob(JOBS, 'replayOnPglite', { folder: db, statements });
  await bench.compare({
    name,
    runs,
    contenders: [
      { name: 'command', role: 'ours', command: [program, ...args], before, outcome },
      { name: 'library', role: 'ours', command: nodeJob(JOBS, 'load', { ...load, db }), before },
      { name: 'PGlite alone', role: 'floor', command: replay, before: makeEmpty },
    ],
  });
}
