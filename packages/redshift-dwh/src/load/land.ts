import type { RunOptions } from '@lakekit/metadata';
import type { Session } from '../connect/session.ts';
import type { LoadedFile } from '../plan/files.ts';
import type { Delta } from '../plan/landing.ts';
import type { PlanContext } from '../plan/step.ts';
import type { SourceFile } from '../sources/store.ts';
import type { Stores } from '../sources/stores.ts';
import type { Input } from './inputs.ts';

/** The copying of one source's new files. Each dialect has its own way. */
export interface LandJob {
  readonly session: Session;
  readonly context: PlanContext;
  readonly input: Input;
  readonly delta: Delta;
  readonly files: readonly SourceFile[];
  /** Whether this run made the landing table. */
  readonly startsEmpty: boolean;
  readonly stores: Stores;
  readonly options: RunOptions & { readonly iamRole?: string | undefined };
}

export interface Landed {
  readonly rows: number;
  readonly files: readonly LoadedFile[];
}

/** Starts loading Arrow. A failure shows when it is needed. */
export function preloadReaders(): void {
  import('./stream-files.ts').catch(() => {});
}

export async function landFiles(job: LandJob): Promise<Landed> {
  if (job.files.length === 0) return { rows: 0, files: [] };
  const { copyIn } = job.session;
  if (copyIn) return (await import('./stream-files.ts')).streamFiles(job, copyIn);
  return (await import('./copy-from-s3.ts')).copyFromS3(job);
}

export function reportFiles({ input, files, options }: LandJob, done: number): void {
  options.onProgress?.({
    phase: `copying ${input.source.name}`,
    done,
    total: files.length,
    unit: 'files',
  });
}
