import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from '@lakekit/testkit';
import { entryPoints, type Package, ROOT, toolOf } from './packages.ts';

export interface CodeBlock {
  /** Such as `docs/install.md:12`. */
  readonly place: string;
  /** The words after the opening fence. */
  readonly tags: readonly string[];
  readonly code: string;
}

const FENCE = /^( *)(`{3,})(.*)\n([\s\S]*?)^ *\2\s*?$/gm;

export function codeBlocks(page: string, text: string): CodeBlock[] {
  return [...text.matchAll(FENCE)].map(({ 1: indent = '', 3: info = '', 4: code = '', index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    tags: info.trim().split(/\s+/),
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

export function readCodeBlocks(page: string): CodeBlock[] {
  return codeBlocks(page, readFileSync(join(ROOT, page), 'utf8'));
}

/** The README and the pages in `docs/`, of the repository (`.`) or of a package's folder. */
export function pagesOf(folder: string): string[] {
  const docs = join(ROOT, folder, 'docs');
  const names = existsSync(docs) ? readdirSync(docs).filter((name) => name.endsWith('.md')) : [];
  return [join(folder, 'README.md'), ...names.map((name) => join(folder, 'docs', name))];
}

/** JavaScript is compiled as TypeScript too, so that no code goes unchecked. */
export function examplesOf(pages: readonly string[]): CodeBlock[] {
  const blocks = pages.flatMap(readCodeBlocks);
  return blocks.filter(({ tags }) => /^(m?[jt]s|(java|type)script)$/.test(tags[0] ?? ''));
}

/** Where `compileExamples` puts a block in a project, less the extension. */
export function moduleOf(project: string, { place }: CodeBlock): string {
  return join(project, 'examples', place.replace(/\W/g, '_'));
}

const COMPILER_OPTIONS = {
  module: 'nodenext',
  target: 'es2023',
  lib: ['es2023'],
  types: ['node'],
  typeRoots: [join(ROOT, 'node_modules', '@types')],
  strict: true,
  moduleDetection: 'force',
  rootDir: '.',
};

/**
 * Compiles the examples, and an import of every entry point, in an app that has them installed.
 *
 * @returns The errors in the examples and in our own declaration files.
 */
export async function compileExamples(
  project: string,
  examples: readonly CodeBlock[],
  packages: readonly Package[],
): Promise<string[]> {
  const folder = join(project, 'examples');
  await mkdir(folder, { recursive: true });
  for (const example of examples) await writeFile(`${moduleOf(project, example)}.ts`, example.code);
  const names = packages.flatMap(entryPoints);
  const imports = names.map((name, index) => `export * as entry${index} from '${name}';\n`);
  await writeFile(join(folder, 'entry-points.ts'), imports.join(''));
  await writeFile(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ compilerOptions: COMPILER_OPTIONS }),
  );
  const args = ['--project', folder, '--pretty', 'false'];
  const { code, stdout, stderr } = await runCommand(toolOf('.', 'tsc'), args, { cwd: project });
  const errors = stdout.split('\n').filter((line) => line.includes('error TS'));
  if (code !== 0 && errors.length === 0) throw new Error(`tsc failed: ${stdout}${stderr}`);
  return errors.filter((line) => !/^\S*node_modules\/(?!@lakekit\/)/.test(line));
}

/** A compiled example as CommonJS, which has no top-level await. */
export function toCommonJs(moduleText: string): string {
  const body = moduleText
    .replace(/^import (.+) from (.+);$/gm, (_, names: string, from: string) => {
      const pattern = names.replace(/^\* as /, '').replaceAll(' as ', ': ');
      return `const ${pattern} = require(${from});`;
    })
    .replace(/^export (\{\};)?/gm, '');
  return `(async () => {\n${body}\n})();\n`;
}
