import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { PostgresServer } from '@lakekit/testkit';
import type { Bench, Contender } from '../../harness/contender.ts';
import { Loaders } from './contenders.ts';
import { type FileOptions, SHAPES, type ShapeName, writeRows } from './shapes.ts';

export interface Input {
  readonly shape: ShapeName;
  readonly rows: number;
  /** Caps the runs of all its workloads. */
  readonly runs?: number;
}

/** One job on one input. The files in `folder` are made once, and serve all the input's jobs. */
export class Workload extends Loaders {
  readonly name: string;
  readonly shape: ShapeName;
  readonly rows: number;
  readonly folder: string;
  readonly url: string;
  readonly #bench: Bench;
  readonly #runs: number | undefined;

  constructor(bench: Bench, server: PostgresServer, job: string, input: Input, folder: string) {
    super(server, SHAPES[input.shape]);
    this.shape = input.shape;
    this.rows = bench.scaled(input.rows);
    this.name = `${job}: ${input.shape}, ${this.rows.toLocaleString('en')} rows`;
    this.folder = folder;
    this.url = server.url;
    this.#bench = bench;
    this.#runs = input.runs;
  }

  async file(name = 'a.csv', options?: FileOptions, rows = this.rows): Promise<string> {
    const path = join(this.folder, name);
    if (existsSync(path)) return path;
    await mkdir(dirname(path), { recursive: true });
    await writeRows(path, SHAPES[this.shape], rows, options);
    return path;
  }

  changedFile(): Promise<string> {
    return this.file('changed.csv', { isChanged: true });
  }

  compare(...contenders: Contender[]): Promise<void> {
    return this.#bench.compare({
      name: this.name,
      contenders,
      ...(this.#runs && { runs: this.#runs }),
    });
  }
}
