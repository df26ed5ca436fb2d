import { existsSync } from 'node:fs';
import { appendFile, cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { outputOf } from '@lakekit/testkit';
import { allPackages, type Package, ROOT, withMetadata } from './packages.ts';

const BRIDGE_LIBRARIES = [
  'parquet-wasm',
  '@electric-sql/pglite',
  'pg',
  'pg-copy-streams',
  '@types/pg',
  '@types/pg-copy-streams',
];

/** Where the install tests keep things, all in one folder outside the checkout. */
export class Sandbox {
  readonly #folder: string;
  /** A repository with one commit: the checkout as it stands, unbuilt. */
  readonly repository: string;

  constructor(folder: string) {
    this.#folder = folder;
    this.repository = join(folder, 'lakekit');
  }

  tarballOf({ id, version }: Package): string {
    return join(this.repository, 'tarballs', `lakekit-${id}-${version}.tgz`);
  }

  projectOf(id: string): string {
    return join(this.#folder, 'apps', id);
  }

  git(...args: string[]): Promise<string> {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
    return outputOf('git', [...identity, '-c', 'commit.gpgsign=false', ...args], {
      cwd: this.repository,
    });
  }

  /** Packs from a copy, so that no leftover of an earlier build gets in and no build is disturbed. */
  async pack(packages: readonly Package[]): Promise<void> {
    const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    for (const file of (await outputOf('git', listing, { cwd: ROOT })).split('\0')) {
      if (file && existsSync(join(ROOT, file)))
        await cp(join(ROOT, file), join(this.repository, file));
    }
    await this.git('init', '--initial-branch=main');
    await this.git('add', '.');
    await this.git('commit', '--no-verify', '--message=Copy');
    const wanted = withMetadata(packages).map(({ id }) => id);
    const others = allPackages().filter(({ id }) => !wanted.includes(id));
    const filters = others.map(({ name }) => `--filter=!${name}`);
    await outputOf('pnpm', ['run', 'tarballs', ...filters], { cwd: this.repository });
  }

  /** An empty app. Nothing of the scope is published, so a look-up of it must fail. */
  async createProject(id: string): Promise<string> {
    const project = this.projectOf(id);
    await mkdir(project, { recursive: true });
    await writeFile(join(project, 'package.json'), '{ "private": true, "type": "module" }\n');
    await appendFile(join(project, '.npmrc'), '@lakekit:registry=http://127.0.0.1:9\n');
    return project;
  }

  /** With no lockfile, so that it gets the newest of each range, as users do. */
  async install(id: string, packages: readonly Package[], flags: string[] = []): Promise<void> {
    const cwd = await this.createProject(id);
    for (const isMetadata of [true, false]) {
      const step = withMetadata(packages).filter((each) => (each.id === 'metadata') === isMetadata);
      const tarballs = step.map((each) => this.tarballOf(each));
      if (step.length > 0) await outputOf('npm', ['install', ...flags, ...tarballs], { cwd });
    }
  }

  /** `metadata`, with the libraries that the users of its bridges bring themselves. */
  async installBridges(): Promise<void> {
    await this.install('bridges', [], ['--prefer-offline']);
    const ranges = withMetadata([])[0]?.devDependencies ?? {};
    const libraries = BRIDGE_LIBRARIES.map((name) => `${name}@${ranges[name]}`);
    await outputOf('npm', ['install', '--prefer-offline', ...libraries], {
      cwd: this.projectOf('bridges'),
    });
  }
}
