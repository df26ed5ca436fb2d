import { withRelease } from '@lakekit/metadata/internal/columns';
import { checkOptions, warn } from '@lakekit/metadata/internal/runtime';
import * as z from 'zod';
import type { FileScan, FormatScan } from './arrow/scan-report.ts';
import { loadMetadata } from './infer/fields.ts';
import { describeReject, Rejects } from './infer/rejects.ts';
import { withoutCopies } from './input/copies.ts';
import { type FileInput, listInputs } from './input/list.ts';
import { Scratch } from './input/scratch.ts';
import { openFiles, refuseUnusedSheet, sourcesOf } from './read/open.ts';
import { count, type ReadOptions, readShape } from './read/options.ts';

export interface ScanOptions extends ReadOptions {
  /** How many bad rows may be left out. None by default. */
  readonly maxRejects?: number | undefined;
  /** Reads a file even if another has the same content. */
  readonly force?: boolean | undefined;
}

const MAX_DESCRIBED_REJECTS = 10;
const optionsShape = z.strictObject({
  ...readShape,
  maxRejects: count,
  force: z.boolean().optional(),
});

/** Frees the temporary copy of a scan whose batches nobody reads. */
const abandoned = new FinalizationRegistry((scratch: Scratch) => void scratch.remove());

/**
 * Reads files as Arrow batches, by the rules of `ingest`. It goes through them once to find the
 * types, and again as the batches are taken.
 */
export async function scanFile(input: FileInput, given?: ScanOptions): Promise<FileScan> {
  const options = checkOptions(optionsShape, given, 'scanFile');
  const scratch = new Scratch();
  const rejects = new Rejects(options.maxRejects ?? 0);
  try {
    const { metadata, batches: read, ...found } = await scan(input, options, scratch, rejects);
    const warned = thenWarnOfRejects(read, rejects, options);
    abandoned.register(warned, scratch);
    const report = {
      ...found,
      get rejects() {
        return rejects.all.map(({ row, hasKey, remedy, ...reject }) => reject);
      },
    };
    return { metadata, batches: withRelease(warned, () => scratch.remove()), report };
  } catch (error) {
    await scratch.remove();
    throw error;
  }
}

async function scan(
  input: FileInput,
  options: ScanOptions,
  scratch: Scratch,
  rejects: Rejects,
): Promise<FormatScan> {
  const declared = await loadMetadata(options);
  const { format, files: all } = await openFiles(
    await listInputs(input, options),
    options,
    scratch,
  );
  refuseUnusedSheet(all, options);
  const files = options.force ? all : await withoutCopies(all, options);
  if (format === 'jsonl') {
    const { scanJsonLines } = await import('./arrow/json-lines.ts');
    return scanJsonLines(files, options, declared, rejects);
  }
  const { scanDelimited } = await import('./arrow/delimited.ts');
  return scanDelimited(await sourcesOf({ format, files }, options), options, declared, rejects);
}

async function* thenWarnOfRejects(
  batches: FormatScan['batches'],
  rejects: Rejects,
  options: ScanOptions,
) {
  yield* batches;
  const { length } = rejects.all;
  if (length === 0) return;
  const summary = `Left out ${length === 1 ? '1 bad row' : `${length} bad rows`}:`;
  const first = rejects.all.slice(0, MAX_DESCRIBED_REJECTS).map(describeReject);
  warn(options, 'ROWS_REJECTED', [summary, ...first].join('\n  '));
}
