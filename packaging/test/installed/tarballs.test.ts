import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from '@lakekit/testkit';
import { generateCbsTable, startCbsStandIn } from '@lakekit/testkit/odata/index';
import { writeSparkify } from '@lakekit/testkit/redshift/index';
import { useServer, useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, inject, it } from 'vitest';
import { pagesOf } from '../../src/examples.ts';
import { Sandbox } from '../../src/install.ts';
import { chosenPackages, entryPoints, toolOf, withMetadata } from '../../src/packages.ts';

const sandbox = new Sandbox(inject('sandbox'));
const tempDir = useTempDir();
const cbs = await useServer('CBS', () =>
  startCbsStandIn({ tables: Object.values(generateCbsTable()) }),
);

const SCHEMA = JSON.stringify({
  name: 'sales',
  file_format: 'parquet',
  columns: [{ name: 'id', type: 'int64' }],
});

/** For each command, a job that needs no server, and checks of its result. */
const JOBS = {
  async metadata({ command, write }) {
    write('sales.jsonl', '{"id":1}\n');
    expect(await command('infer', 'sales.jsonl')).toContain('int64');
  },
  async 'glue-converter'({ command, write }) {
    write('sales.json', SCHEMA);
    const place = ['--database', 'shop', '--location', 's3://my-bucket/sales/'];
    expect(await command('convert', 'sales.json', ...place)).toContain('bigint');
  },
  async 's3-dataset'({ command, node, folder }) {
    const source = JSON.stringify(join(folder, 'source'));
    await node(`require('@lakekit/s3-dataset').writeDataset(${source}, [{ city: 'Delft' }])`);
    await command('merge', 'source', 'target');
    expect(await command('read', 'target', '--format', 'jsonl')).toContain('Delft');
  },
  async 'odata-parquet'({ command, folder }) {
    await command('cbs', '90001NED', '--out', 'out', '--odata', 'v3');
    expect(readdirSync(join(folder, 'out', '90001NED'))).toContain('TypedDataSet.parquet');
  },
  async 'pg-ingest'({ command, write }) {
    write('sales.csv', 'id,city\n1,Delft\n');
    await command('sales.csv', '--db', 'db');
    expect(await command('query', 'select city from sales', '--db', 'db')).toContain('Delft');
  },
  async 'redshift-dwh'({ command, folder }) {
    const { events, songs } = await writeSparkify(folder, { events: 100, songs: 20, days: 1 });
    const sources = ['--source', `events=${events}`, '--source', `songs=${songs}`];
    expect(await command('run', 'sparkify', '--db', 'db', ...sources)).toContain('songplays');
  },
};

describe.each(chosenPackages())('the tarball of $id', (manifest) => {
  const tarball = sandbox.tarballOf(manifest);
  const project = sandbox.projectOf(manifest.id);
  const modules = join(project, 'node_modules');
  const node = (code) =>
    outputOf(process.execPath, ['--input-type=commonjs', '--eval', code], { cwd: project });

  it('passes publint', async () => {
    await outputOf(toolOf('packaging', 'publint'), ['run', tarball, '--strict']);
  });

  it('passes attw', async () => {
    const options = ['--profile', 'esm-only', '--no-definitely-typed'];
    await outputOf(toolOf('packaging', 'attw'), [tarball, ...options]);
  });

  it('holds its licence and its manual', () => {
    const folder = join('packages', manifest.id);
    const files = ['LICENSE', ...pagesOf(folder).map((page) => page.slice(folder.length + 1))];
    expect(files.filter((file) => !existsSync(join(modules, manifest.name, file)))).toEqual([]);
  });

  it('brings only metadata, and no heavy library that it does not name', () => {
    expect(readdirSync(join(modules, '@lakekit'))).toEqual(
      withMetadata([manifest])
        .map(({ id }) => id)
        .sort(),
    );
    const heavy = [
      '@aws-sdk/client-s3',
      '@aws-sdk/client-glue',
      '@electric-sql/pglite',
      'parquet-wasm',
      'pg',
      'undici',
    ];
    const installed = heavy.filter((name) => existsSync(join(modules, name)));
    expect(installed).toEqual(heavy.filter((name) => name in manifest.dependencies));
  });

  it('can be required, and the newest AWS clients in its ranges load on this Node', async () => {
    const clients = Object.keys(manifest.dependencies).filter((name) =>
      name.startsWith('@aws-sdk/'),
    );
    const names = JSON.stringify([...entryPoints(manifest), ...clients]);
    const empty = `${names}.filter((name) => Object.keys(require(name)).length === 0)`;
    expect(await node(`console.log(${empty})`)).toBe('[]\n');
  });

  it('installs a command that does a job', async () => {
    const folder = tempDir();
    const program = join(modules, '.bin', ...Object.keys(manifest.bin));
    const command = (...args) => outputOf(program, args, { cwd: folder, env: cbs.env });
    const write = (name, text) => writeFileSync(join(folder, name), text);
    const askVersion = ['--no', '--', ...Object.keys(manifest.bin), '--version'];
    expect(await outputOf('npx', askVersion, { cwd: project })).toBe(`${manifest.version}\n`);
    await JOBS[manifest.id]({ command, node, write, folder });
  });
});
