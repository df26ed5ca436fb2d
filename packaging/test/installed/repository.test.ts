import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { outputOf } from '@lakekit/testkit';
import { describe, expect, inject, it } from 'vitest';
import { readCodeBlocks } from '../../src/examples.ts';
import { Sandbox } from '../../src/install.ts';
import { chosenPackages, toolOf } from '../../src/packages.ts';

const sandbox = new Sandbox(inject('sandbox'));

describe.runIf(chosenPackages().some(({ id }) => id === 's3-dataset'))(
  'the recipes for pnpm',
  () => {
    const blocks = readCodeBlocks('docs/install.md');

    /** Runs the settings block and the command block that both hold `marker`, in an empty app. */
    async function follow(id, marker, replacements) {
      const [settings, command] = ['yaml', 'sh'].map((tag) => {
        const { code } = blocks.find(
          (block) =>
            block.tags[0] === tag &&
            block.code.includes(marker) &&
            /overrides|pnpm add/.test(block.code),
        );
        return Object.entries(replacements).reduce((text, pair) => text.replaceAll(...pair), code);
      });
      const cwd = await sandbox.createProject(id);
      writeFileSync(join(cwd, 'pnpm-workspace.yaml'), settings);
      await outputOf('sh', ['-ec', command], { cwd });
      const code = `import { readDataset, writeDataset } from '@lakekit/s3-dataset';
      await writeDataset('sales', [{ id: 1 }]);
      console.log(String((await readDataset('sales')).numRows));`;
      writeFileSync(join(cwd, 'app.js'), code);
      expect(await outputOf(join(cwd, 'app.js'), [], { cwd })).toBe('1\n');
    }

    it('install from tarballs', async () => {
      await follow('pnpm', '.tgz', { 'vendor/': `${sandbox.repository}/tarballs/` });
    });

    it('install from git', async () => {
      const COMMIT = (await sandbox.git('rev-parse', 'HEAD')).trim();
      await follow('git', 'COMMIT', { REPO: `git+${pathToFileURL(sandbox.repository)}`, COMMIT });
    });
  },
);

describe('a changeset', () => {
  it.each([
    ['@lakekit/metadata', 'minor'],
    ['@lakekit/pg-ingest', 'major'],
  ])('for %s releases that package alone', async (name, bump) => {
    const cwd = sandbox.repository;
    await sandbox.git('rm', '--ignore-unmatch', '.changeset/*.md');
    writeFileSync(
      join(cwd, '.changeset', 'trial.md'),
      `---\n'${name}': ${bump}\n---\n\nA trial.\n`,
    );
    await outputOf(toolOf('.', 'changeset'), ['status', '--output', 'plan.json'], { cwd });
    const { releases } = JSON.parse(readFileSync(join(cwd, 'plan.json'), 'utf8'));
    expect(releases.filter(({ type }) => type !== 'none')).toMatchObject([{ name, type: bump }]);
  });
});
