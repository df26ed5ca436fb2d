import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from '@lakekit/testkit';
import { generateCbsTable, startCbsStandIn } from '@lakekit/testkit/odata/index';
import { useMinio, useMoto, usePostgres, useServer, useTempDir } from '@lakekit/testkit/vitest';
import { beforeAll, describe, expect, inject, it } from 'vitest';
import { compileExamples, examplesOf, moduleOf, pagesOf, toCommonJs } from '../../src/examples.ts';
import { Sandbox } from '../../src/install.ts';
import { chosenPackages } from '../../src/packages.ts';
import { BUCKET, freshEnvironment } from '../../src/services.ts';

const sandbox = new Sandbox(inject('sandbox'));
const tempDir = useTempDir();
const [postgres, minio, moto, cbs] = await Promise.all([
  usePostgres(),
  useMinio(),
  useMoto(),
  useServer('CBS', () => startCbsStandIn({ tables: Object.values(generateCbsTable()) })),
]);
await minio?.createBucket(BUCKET);
const hasServices = Boolean(postgres && minio && moto);

async function run(file) {
  const env = await freshEnvironment({ postgres, minio, moto, cbs });
  await outputOf(file, [], { cwd: tempDir(), env });
}

/** Which pages run in which app. */
const manuals = chosenPackages().flatMap((each) => {
  const [readme, ...docs] = pagesOf(join('packages', each.id));
  if (each.id !== 'metadata') return { id: each.id, pages: [readme, ...docs], packages: [each] };
  return [
    { id: each.id, pages: [readme], packages: [each] },
    { id: 'bridges', pages: docs, packages: [] },
  ];
});
if (!process.env.LAKEKIT_PACKAGES) manuals.push({ id: 'all', pages: pagesOf('.'), packages: [] });

describe.each(manuals)('the manual of $id', ({ id, pages, packages }) => {
  const project = sandbox.projectOf(id);
  const examples = examplesOf(pages);
  const runnable = examples.filter(({ tags }) => !tags.includes('no-run'));
  let typeErrors = [];
  beforeAll(async () => {
    typeErrors = await compileExamples(project, examples, packages);
  });

  it('type-checks, and so do the declarations', () => {
    expect(typeErrors).toEqual([]);
  });

  it.runIf(hasServices).each(runnable)('runs the example at $place', async (example) => {
    await run(`${moduleOf(project, example)}.js`);
  });

  if (packages.length === 0) return;

  it.runIf(hasServices)("runs the README's first example through require()", async () => {
    const example = runnable.find(({ place }) => place.includes('README'));
    expect(example, 'a ts block in the README').toBeDefined();
    const path = moduleOf(project, example);
    writeFileSync(`${path}.cjs`, toCommonJs(readFileSync(`${path}.js`, 'utf8')));
    await run(`${path}.cjs`);
  });
});
