import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { outputOf } from '@lakekit/testkit';

/** The libraries that a run of Node loads. Its coverage lists every script, ESM or CommonJS. */
export async function librariesLoadedBy(args: string[], emptyFolder: string): Promise<string[]> {
  await outputOf(process.execPath, args, { env: { NODE_V8_COVERAGE: emptyFolder } });
  const names = new Set<string>();
  for (const file of await readdir(emptyFolder)) {
    const { result } = JSON.parse(await readFile(join(emptyFolder, file), 'utf8'));
    for (const { url } of result as { url: string }[]) {
      const name = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1];
      if (name) names.add(name);
    }
  }
  return [...names].sort();
}
