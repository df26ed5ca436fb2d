import { fileURLToPath } from 'node:url';
import { loadWarehouse } from '@lakekit/redshift-dwh';
import { commandOf, type PostgresServer } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob } from '../../harness/contender.ts';
import { contentOf, type Restore, reset } from './database.ts';
import { serverFloor } from './recording.ts';

export const COMMAND = commandOf('redshift-dwh');
export const JOBS = new URL('./jobs.js', import.meta.url);

export interface Site {
  readonly bench: Bench;
  readonly postgres: PostgresServer;
}

export interface Load {
  readonly model: string;
  readonly sources: Readonly<Record<string, string>>;
  readonly fullRefresh?: boolean;
}

/** What a contender starts from, and how its result is read. */
export interface Setting {
  readonly before: Restore;
  readonly outcome: () => Promise<unknown>;
}

export function fromEmpty({ postgres }: Site): Setting {
  return { before: () => reset(postgres), outcome: () => contentOf(postgres) };
}

export function runCommand(db: string, { model, sources, fullRefresh }: Load): string[] {
  const flags = Object.entries(sources).flatMap(([name, place]) => [
    '--source',
    `${name}=${place}`,
  ]);
  if (fullRefresh) flags.push('--full-refresh');
  return [COMMAND, 'run', model, '--db', db, ...flags, '--json'];
}

export function loadFloor(
  { bench, postgres }: Site,
  load: Load,
  before: Restore,
): Promise<Contender> {
  const { model, ...options } = load;
  return serverFloor(bench, postgres, before, (db) => loadWarehouse(model, { ...options, db }));
}

export function commandAndLibrary({ postgres }: Site, load: Load, setting: Setting): Contender[] {
  const common = { role: 'ours', ...setting } as const;
  return [
    { ...common, name: 'command', command: runCommand(postgres.url, load) },
    { ...common, name: 'library', command: nodeJob(JOBS, 'load', { ...load, db: postgres.url }) },
  ];
}

/** Runs `peers/redshift-dwh/<script>.sql` as one transaction. */
export function psqlScript(
  { postgres }: Site,
  script: string,
  { events, songs }: Load['sources'],
  setting: Setting,
): Contender {
  const file = fileURLToPath(new URL(`../../../peers/redshift-dwh/${script}.sql`, import.meta.url));
  return {
    name: `psql, ${script}`,
    role: 'peer',
    command: [postgres.psql, postgres.url, '-Xq1', '-v', 'ON_ERROR_STOP=1', '-f', file],
    env: { EVENTS: events, SONGS: songs },
    ...setting,
  };
}
