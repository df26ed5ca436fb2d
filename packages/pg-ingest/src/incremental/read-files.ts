import { IngestError } from '../errors.ts';
import type { Fingerprint, TrackedSource } from './fingerprint.ts';
import { patternOf } from './name-stems.ts';
import type { Pending, PendingContext } from './pending.ts';

/** In a first load, this many files with a line end show that all are to have one, whatever their names. */
const MIN_WHOLE_FILES = 2;

/** Refuses files that seem to be cut off, or to overlap. Call it once they have been read. */
export async function checkReadFiles({ steps }: Pending, context: PendingContext): Promise<void> {
  const files = steps.flatMap((step) => step.files);
  const cutOff = await findCutOffFile(files, context);
  if (cutOff) {
    throw new IngestError(
      'FILE_CUT_OFF',
      `The last line of ${cutOff.name} has no line end, as other files of the table have, so it may be cut off.`,
      'Wait for the whole file. If it is whole, add a line end, or load that file alone.',
      { details: { file: cutOff.name } },
    );
  }
  const overlap = files.findLast((file) => file.overlap)?.overlap;
  if (overlap) throw overlap;
}

/** A last row that was cut inside its last value still looks like a row. */
async function findCutOffFile(
  files: readonly TrackedSource[],
  { loaded, isFolder, options }: PendingContext,
): Promise<TrackedSource | undefined> {
  const earlier = loaded.map(({ fingerprint }) => endsWithLineEnd(fingerprint));
  if (!isFolder || options.force || earlier.includes(false)) return undefined;
  const whole: TrackedSource[] = [];
  const unended: TrackedSource[] = [];
  for (const file of files.filter(({ source }) => source.format === 'csv')) {
    const isEnded = endsWithLineEnd(await file.fingerprint());
    if (isEnded !== undefined) (isEnded ? whole : unended).push(file);
  }
  const [file] = unended;
  if (!file || earlier.includes(true)) return file;
  if (unended.length > 1) return undefined;
  const hasWholeSibling = whole.some(({ name }) => patternOf(name) === patternOf(file.name));
  return hasWholeSibling || whole.length >= MIN_WHOLE_FILES ? file : undefined;
}

/** An empty file has no last line to tell by. */
function endsWithLineEnd(fingerprint: Fingerprint): boolean | undefined {
  return fingerprint.bytes === 0 ? undefined : fingerprint.endsWithLineEnd;
}
