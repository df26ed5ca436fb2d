import type { Metadata } from '@lakekit/metadata';
import { withRelease } from '@lakekit/metadata/internal/columns';
import { checkOptions, warn } from '@lakekit/metadata/internal/runtime';
import { withNotes } from '@lakekit/metadata/internal/schema';
import * as z from 'zod';
import type { FileScan, FormatScan } from './arrow/scan-report.ts';
import { isOrderInDoubt, oldestFirst } from './incremental/file-order.ts';
import { loadMetadata } from './infer/fields.ts';
import { describeReject, Rejects } from './infer/rejects.ts';
import { withoutCopies } from './input/copies.ts';
import { type FileInput, listInputs } from './input/list.ts';
import { Scratch } from './input/scratch.ts';
import { type OpenFiles, openFiles, refuseUnusedSheet, sourcesOf } from './read/open.ts';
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
  const sorted = oldestFirst(all, options);
  const files = options.force ? sorted : await withoutCopies(sorted, options);
  const read = await scanFormat({ format, files }, options, rejects, declared);
  // A copy that was passed over may be the newest file, so its name counts too.
  if (files.length === 1 || !isOrderInDoubt(sorted, options)) return read;
  return { ...read, metadata: withNotes(read.metadata, { isUnordered: true }) };
}

async function scanFormat(
  { format, files }: OpenFiles,
  options: ScanOptions,
  rejects: Rejects,
  declared: Metadata | undefined,
): Promise<FormatScan> {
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
