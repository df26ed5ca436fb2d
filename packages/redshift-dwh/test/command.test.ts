import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandOf, queryPostgres, runCommand, startCommand } from '@lakekit/testkit';
import { writeSparkify } from '@lakekit/testkit/redshift/index';
import { describe, expect, it, vi } from 'vitest';
import { sparkify } from './models.ts';
import { useLocalSites } from './site.ts';

const { postgres, tempDir } = await useLocalSites();
const COMMAND = commandOf('redshift-dwh');
const run = (...args) => runCommand(COMMAND, args);
const { events, songs } = await writeSparkify(tempDir(), { events: 400, songs: 100, days: 4 });
const SOURCES = ['--source', `events=${events}`, '--source', `songs=${songs}`];

describe('the command', () => {
  it('loads, checks and queries the embedded database', async () => {
    const db = ['--db', tempDir()];
    const loaded = await run('run', 'sparkify', ...db, ...SOURCES);
    expect(loaded).toMatchObject({ code: 0, stderr: '' });
    expect(loaded.stdout).toMatch(
      /^songs +100 +100 +0 +0$.*songplays: \d+ rows with no match in the lookup "song", dropped/ms,
    );
    expect((await run('check', 'sparkify', ...db)).stdout).toMatch(/0 of 16 checks failed/);
    const levels = JSON.parse(
      (await run('query', 'sparkify', 'free_vs_paid', ...db, '--json')).stdout,
    );
    expect(levels).toMatchObject([{ level: 'free', plays: expect.any(Number) }, { level: 'paid' }]);
  });

  it('prints the script and the diagram with no database', async () => {
    expect((await run('sql', 'sparkify')).stdout).toMatch(
      /create table "public"."songplays".*^copy /ms,
    );
    expect((await run('diagram', 'sparkify')).stdout).toMatch(/^erDiagram/);
  });

  it.each([
    [['run', 'sparkify', '--db', 'x'], /"events" has no location.*--source events=PATH/],
    [['run', 'sparkify', '--source', 'event=x'], /Did you mean "events"/],
    [['run', 'sparkify', '--full-refesh'], /--full-refresh/],
    [['query', 'sparkify', 'top_song'], /Did you mean "top_songs"/],
    [
      ['query', 'sparkify', 'top_songs', '--db', 'redshift-data://x'],
      /redshift-data:\/\/cluster\/NAME/,
    ],
  ])('exits 2 for %j', async (args, message) => {
    expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });

  it.skipIf(!postgres).each(['SIGINT', 'SIGKILL'])(
    'leaves nothing of a load that gets %s',
    async (signal) => {
      const db = await postgres.createDatabase();
      const model = join(tempDir(), 'model.json');
      writeFileSync(
        model,
        JSON.stringify({ ...sparkify, checks: { slow: 'select pg_sleep(600)' } }),
      );
      const { child, result } = startCommand(COMMAND, ['run', model, '--db', db, ...SOURCES]);
      const sleeping = "from pg_stat_activity where wait_event = 'PgSleep'";
      await vi.waitFor(
        async () => expect(await queryPostgres(db, `select 1 ${sleeping}`)).toHaveLength(1),
        60_000,
      );
      child.kill(signal);
      expect((await result).code).toBe(signal === 'SIGINT' ? 130 : null);
      // The server notices that a client is gone only when the statement ends.
      await queryPostgres(db, `select pg_cancel_backend(pid) ${sleeping}`);
      const again = await run('run', 'sparkify', '--db', db, ...SOURCES, '--json');
      expect(JSON.parse(again.stdout).sources).toMatchObject([{ rows: 400 }, { rows: 100 }]);
    },
  );
});
