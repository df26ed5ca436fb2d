import type { RunOptions } from '@lakekit/metadata';
import type { LoadedFile } from '../plan/files.ts';
import type { Delta } from '../plan/landing.ts';
import type { SourceFile } from '../sources/source-files.ts';
import type { Connected } from './execute.ts';
import type { Input } from './inputs.ts';

export interface LandOptions extends RunOptions {
  readonly iamRole?: string | undefined;
  readonly allowRemoval?: boolean | undefined;
  readonly allowForgotten?: boolean | undefined;
}

/** The copying of one source's new files. Each dialect has its own way. */
export interface CopyJob extends Connected {
  readonly input: Input;
  readonly delta: Delta;
  readonly files: readonly SourceFile[];
  /** The URLs of a mirror's files that share no COPY with new ones, so that their rows can be counted. */
  readonly keptApart: ReadonlySet<string>;
  /** Whether this run made the landing table. */
  readonly startsEmpty: boolean;
  /** Whether a table's rule, or a comparison of files, depends on which file a row came from. */
  readonly needsFileOfRow: boolean;
  readonly options: LandOptions;
}

export interface Copied {
  readonly rows: number;
  readonly files: readonly LoadedFile[];
}

/** What a run has done to a landing table. */
export interface Landing {
  readonly delta: Delta;
  /** How many it copied. */
  readonly rows: number;
  readonly mayHaveLostRows: boolean;
  /** Whether a mirror's changed files have under half of the rows that they had. */
  readonly hasCutFiles?: boolean;
  /** A sentence for each part of a mirror that had rows and now has none. */
  readonly emptied: readonly string[];
}

export function reportFiles({ input, files, options }: CopyJob, done: number): void {
  options.onProgress?.({
    phase: `copying ${input.source.name}`,
    done,
    total: files.length,
    unit: 'files',
  });
}
