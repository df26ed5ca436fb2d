import { queryPostgres, runCommand, startPgBouncer } from '@lakekit/testkit';
import { usePostgres, useServer } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { pruneRaw, reconcile } from '../src/index.ts';
import { failure, tableIn, useFiles } from './harness.ts';

const server = await usePostgres();
const pooler = server && (await useServer('PgBouncer', () => startPgBouncer(server, 1)));
const file = useFiles();
const rows = (count, word) =>
  `id,v\n${Array.from({ length: count }, (_, id) => `${id},${word}\n`).join('')}`;
const asAdmin = (url, text) =>
  queryPostgres(
    Object.assign(new URL(server.superuserUrl), { pathname: new URL(url).pathname }).href,
    text,
  );

describe.skipIf(!pooler)('PgBouncer with a pool of one', () => {
  it('takes loads that would copy through several connections, side by side', async () => {
    const tables = [1, 2].map(() => tableIn(pooler.through(server.url), file));
    await Promise.all(tables.map((table) => table.load(rows(5000, 'a'), { key: ['id'], jobs: 3 })));
    expect(await tables[0].load(rows(6000, 'b'), { jobs: 3 })).toMatchObject({
      inserted: 1000,
      updated: 5000,
    });
  });
});

describe.skipIf(!server)('a role that may write only the table', () => {
  it('is told the grant that it lacks, and loads with a ledger schema', async () => {
    const owner = tableIn(await server.createDatabase(), file);
    const [[database]] = await owner.query('select current_database()');
    const url = Object.assign(new URL(server.superuserUrl), {
      pathname: database,
      username: 'loader',
    }).href;
    await owner.query('create table $t (id bigint primary key, v text)');
    await asAdmin(
      url,
      `create role loader login password '${new URL(url).password}'; revoke create on schema public from public;
      create schema etl authorization loader; grant select, insert, update on ${owner.name} to loader`,
    );
    const load = (content, options) => owner.load(content, { db: url, ...options });
    await expect(load('id,v\n1,a\n')).rejects.toMatchObject(
      failure('PERMISSION_DENIED', 'GRANT CREATE ON SCHEMA public TO loader', 'ledgerSchema'),
    );
    await load('id,v\n1,a\n2,b\nx,c\n', {
      ledgerSchema: 'etl',
      key: ['id'],
      maxRejects: 1,
      aggregate: { count: ['v'] },
    });
    // The ledger that knows the table is found without the option.
    expect(await load('id,v\n1,z\n2,b\n', { jobs: 2 })).toMatchObject({
      ledgerSchema: 'etl',
      updated: 1,
    });
    await expect(load('id,v\n1,z\n', { missing: 'delete' })).rejects.toMatchObject(
      failure('PERMISSION_DENIED', `GRANT DELETE ON public.${owner.name}`),
    );
    expect(await reconcile({ db: url, table: owner.name })).toMatchObject({
      schema: 'public',
      updated: 1,
      balanced: true,
    });
    expect(await pruneRaw({ db: url, ledgerSchema: 'etl', olderThan: '0h' })).toEqual({
      loads: 2,
      records: 5,
    });
    expect(await owner.rows(`select tablename from pg_tables where schemaname = 'public'`)).toEqual(
      [owner.name],
    );
  });

  it("is refused a second ledger when it may not read the table's first", async () => {
    const db = await server.createDatabase();
    const urlOf = (username) => Object.assign(new URL(db), { username }).href;
    for (const role of ['ann', 'bo']) {
      await asAdmin(
        db,
        `create role ${role} login password '${new URL(db).password}'; create schema ${role}_etl authorization ${role}`,
      );
    }
    const [first, second] = [tableIn(db, file), tableIn(db, file)];
    const loadAs = (table, role, options) =>
      table.load('id\n1\n', { db: urlOf(role), ledgerSchema: `${role}_etl`, ...options });
    await first.load('id\n1\n');
    await second.query(
      `create table $t (id bigint); grant select, insert on $t, ${first.name} to ann, bo`,
    );

    await loadAs(second, 'ann');
    expect(await loadAs(second, 'ann')).toMatchObject({ status: 'skipped' });
    const conflict = (schema) => failure('SETTINGS_CONFLICT', `"${schema}"`, 'redefine');
    await expect(loadAs(second, 'bo')).rejects.toMatchObject(conflict('ann_etl'));
    await expect(second.load('id\n1\n')).rejects.toMatchObject(conflict('ann_etl'));
    await expect(loadAs(first, 'bo')).rejects.toMatchObject(conflict('public'));
    expect(await first.rows(`table $t union all table ${second.name}`)).toEqual(['1', '1']);
    expect(second.warnings.map(({ code }) => code)).toEqual(['ALREADY_LOADED']);

    await asAdmin(
      db,
      'grant usage, create on schema ann_etl to bo; grant select, insert, update, delete on all tables in schema ann_etl to bo',
    );
    expect(await loadAs(second, 'bo', { ledgerSchema: undefined })).toMatchObject({
      status: 'skipped',
    });
    expect(await loadAs(first, 'bo', { redefine: true })).toMatchObject({ inserted: 1 });
  });

  it('shares a ledger schema between tables of one name, which it may create', async () => {
    const table = tableIn(await server.createDatabase(), file);
    await table.query('create schema east; create schema west');
    for (const schema of ['east', 'west', 'east'])
      await table.load('id\n1\n', { schema, ledgerSchema: 'etl' });
    expect(await table.rows('table east.$t union all table west.$t')).toEqual(['1', '1']);
    await expect(
      table.load('id\n1\n', { schema: 'east', ledgerSchema: 'other' }),
    ).rejects.toMatchObject(failure('SETTINGS_CONFLICT', 'etl'));
  });
});

describe.skipIf(!server)("the server's limit on idle transactions", async () => {
  const db = server && (await server.createDatabase());
  if (db)
    await asAdmin(
      db,
      `alter database ${new URL(db).pathname.slice(1)} set idle_in_transaction_session_timeout = '1s'`,
    );

  it('does not end a load whose other connections are still copying', async () => {
    const table = tableIn(db, file);
    await table.query(`create function slow(text) returns boolean language sql as 'select pg_sleep(1.5) is not null';
      create domain slow_text as text check (slow(value))`);
    expect(await table.load('id,v\n1,a\n', { types: { v: 'slow_text' }, jobs: 2 })).toMatchObject({
      inserted: 1,
    });
  });

  it.each(['copying', 'publishing'])(
    'ends a replace that freezes while %s, and readers go on',
    async (phase) => {
      const table = tableIn(db, file);
      await table.load('id,v\n1,old\n');
      const program = `import { ingest } from ${JSON.stringify(new URL('../dist/index.js', import.meta.url))};
      import { execFileSync } from 'node:child_process';
      let isFrozen = false;
      const onProgress = ({ phase }) => {
        if (phase !== '${phase}' || isFrozen) return;
        isFrozen = true;
        const read = ['-Atc', 'select pg_sleep(1.5)', '-c', 'select v from ${table.name}', '${db}'];
        process.stdout.write(execFileSync('${server.psql}', read, { timeout: 30_000 }));
      };
      await ingest('${file(rows(100_000, 'new'))}', { db: '${db}', table: '${table.name}', mode: 'replace', onProgress, onWarning() {} })
        .catch((error) => console.log(error.code));`;
      const { stdout } = await runCommand(process.execPath, [
        '--input-type=module',
        '--eval',
        program,
      ]);
      expect(stdout).toMatch(phase === 'copying' ? /^\s*old\n/ : /^\s*old\nCONNECTION_LOST/);
    },
  );
});
