import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { PostgresServer } from '@lakekit/testkit';
import type { Bench, Contender } from '../../harness/contender.ts';
import { Loaders } from './contenders.ts';
import { type FileOptions, SHAPES, type ShapeName, writeRows } from './shapes.ts';

export interface Input {
  readonly shape: ShapeName;
  readonly rows: number;
  readonly ending?: string;
  readonly runs?: number;
}

/** One input, its files and its comparison. */
export class Workload extends Loaders {
  readonly name: string;
  readonly rows: number;
  readonly folder: string;
  readonly url: string;
  readonly #bench: Bench;
  readonly #input: Input;

  constructor(bench: Bench, server: PostgresServer, name: string, input: Input) {
    super(server, SHAPES[input.shape]);
    this.rows = bench.scaled(input.rows);
    this.name = `${name}: ${input.shape}${input.ending ? ` ${input.ending}` : ''}, ${this.rows} rows`;
    this.folder = join(bench.folder, 'input');
    this.url = server.url;
    this.#bench = bench;
    this.#input = input;
  }

  async file(name: string, options?: FileOptions, rows = this.rows): Promise<string> {
    const path = join(
      this.folder,
      name.includes('.') ? name : `${name}.${this.#input.ending ?? 'csv'}`,
    );
    await mkdir(this.folder, { recursive: true });
    await writeRows(path, SHAPES[this.#input.shape], rows, options);
    return path;
  }

  compare(...contenders: Contender[]): Promise<void> {
    const { runs } = this.#input;
    return this.#bench.compare({ name: this.name, contenders, ...(runs && { runs }) });
  }

  clear(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
