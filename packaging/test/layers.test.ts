import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { librariesLoadedBy } from '../src/loaded.ts';
import { allPackages, ROOT } from '../src/packages.ts';

const tempDir = useTempDir();

function loadedByImportOf(path) {
  const url = pathToFileURL(join(ROOT, 'packages', path, 'index.js'));
  return librariesLoadedBy(['--input-type=module', '--eval', `import '${url}'`], tempDir());
}

describe.each(allPackages())('$id', (manifest) => {
  const folder = join(ROOT, 'packages', manifest.id);
  const allowed = manifest.id === 'metadata' ? [] : ['@lakekit/metadata'];
  const ours = (names) => [...new Set(names)].filter((name) => name.startsWith('@lakekit/'));

  it('depends on metadata and on no other package of ours', () => {
    expect(ours(Object.keys(manifest.dependencies))).toEqual(allowed);
    expect(ours(Object.keys(manifest.devDependencies))).toEqual(['@lakekit/testkit']);
    expect(manifest.peerDependencies).toBeUndefined();
  });

  it('imports no other, by name or by path', () => {
    const files = readdirSync(join(folder, 'src'), { recursive: true });
    const imports = files
      .filter((file) => file.endsWith('.ts'))
      .flatMap((file) => {
        const text = readFileSync(join(folder, 'src', file), 'utf8');
        const names = [...text.matchAll(/(?:\bfrom |\bimport[ (])'([^']+)'/g)].map(
          ([, name]) => name,
        );
        return names.map((name) =>
          name.startsWith('.') ? join(folder, 'src', file, '..', name) : name,
        );
      });
    const packages = imports.map((name) => name.split('/').slice(0, 2).join('/'));
    expect(ours(packages).filter((name) => name !== manifest.name)).toEqual(allowed);
    expect(imports.filter((path) => path.startsWith(ROOT) && !path.startsWith(folder))).toEqual([]);
  });

  it('loads only commander for --help', async () => {
    const args = [join(folder, ...Object.values(manifest.bin)), '--help'];
    expect(await librariesLoadedBy(args, tempDir())).toEqual(['commander']);
  });

  it('loads no AWS client, driver or WebAssembly until one is used', async () => {
    const loaded = await loadedByImportOf(`${manifest.id}/dist`);
    expect(loaded.filter((name) => /^(@aws-sdk|@electric-sql|pg|parquet-wasm)/.test(name))).toEqual(
      [],
    );
  });
});

describe('metadata', () => {
  it('loads Arrow for /arrow, and not for its root', async () => {
    expect(await loadedByImportOf('metadata/dist/arrow')).toContain('apache-arrow');
    expect(await loadedByImportOf('metadata/dist')).not.toContain('apache-arrow');
  });

  it.each(['sql', 'postgres'])('loads no library for /%s', async (bridge) => {
    expect(await loadedByImportOf(`metadata/dist/${bridge}`)).toEqual([]);
  });
});
