import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Sandbox } from '../../src/install.ts';
import { chosenPackages } from '../../src/packages.ts';

/** Packs once, and installs each package in an app of its own and all of them in `all`. */
export default async function setup({ provide }) {
  const folder = await mkdtemp(join(await realpath(tmpdir()), 'lakekit-install-'));
  const remove = () => rm(folder, { recursive: true, force: true });
  const sandbox = new Sandbox(folder);
  const packages = chosenPackages();
  try {
    await sandbox.pack(packages);
    // First, so that the others find every download in npm's cache.
    await sandbox.install('all', packages);
    const installs = packages.map((each) => sandbox.install(each.id, [each], ['--prefer-offline']));
    await Promise.all([...installs, sandbox.installBridges()]);
  } catch (error) {
    await remove();
    throw error;
  }
  provide('sandbox', folder);
  return remove;
}
