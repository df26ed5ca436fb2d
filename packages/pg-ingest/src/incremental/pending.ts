import { groupBy, optionName, warn } from '@lakekit/metadata/internal/runtime';
import type { InputEntry } from '../input/entry.ts';
import { refuseUnusedSheet } from '../read/open.ts';
import type { Source } from '../read/source.ts';
import { AppendedFiles } from './appended-files.ts';
import { TrackedSource } from './fingerprint.ts';
import { KeyedFiles } from './keyed-files.ts';
import { byLoadOrder, type LoadedFile, stampOf } from './loaded-file.ts';
import { type Opener, warnOfEmpty } from './opener.ts';
import { FileEnds } from './repeated-rows.ts';
import { findNewest } from './snapshots.ts';
import { planSteps, type Step, type StepContext, takesSnapshots } from './steps.ts';
import { Timeline } from './timeline.ts';

export interface PendingContext extends StepContext {
  readonly opener: Opener;
  /** Finds the checksums of the first rows of a file that was loaded under format 1. */
  readonly samplesOf: (file: LoadedFile) => Promise<number[]>;
}

/** What an input brings that the table does not have. */
export interface Pending {
  readonly steps: readonly Step[];
  /** Files that the table has, under the names and stamps that they have now. */
  readonly skipped: readonly LoadedFile[];
  /** Files of a load with no key whose content is that of another. */
  readonly repeats: ReadonlyMap<TrackedSource, LoadedFile | TrackedSource>;
}

/** Decides what to load of an input. A file that has not been touched since its load is not opened. */
export async function findPending(
  given: readonly InputEntry[] | Source,
  context: PendingContext,
): Promise<Pending> {
  const { options, choice, opener, isFolder } = context;
  const dateOrder = options.dateOrder ?? choice.settings.dateOrder;
  const input =
    options.newest && isFolder && !('rows' in given) ? findNewest(given, dateOrder) : given;
  const skippable =
    'rows' in input ? new Map<InputEntry, LoadedFile[]>() : await findSkippable(input, context);
  const isPartial = choice.mode !== 'replace' && (options.missing ?? 'keep') === 'keep';
  const sources =
    'rows' in input
      ? [input]
      : await opener.sources(
          input.filter((entry) => !skippable.has(entry)),
          isFolder && isPartial,
        );
  if (skippable.size === 0)
    refuseUnusedSheet(
      sources.map(({ file }) => file),
      options,
    );
  const ends = 'rows' in input ? undefined : endsOfLoaded(context);
  const files = sources.map((source) => new TrackedSource(source, options, ends));
  const repeats = storesEachRow(context) ? await findRepeats(files, context) : new Map();
  const fresh = files.filter((file) => !repeats.has(file));
  const skipped = [...skippable.values()].flat();
  const listedEarly = 'rows' in input ? [] : findListedEarly(input, skippable);
  const steps = fresh.length > 0 ? planSteps(fresh, listedEarly, context) : [];
  const pending = { steps, skipped, repeats };
  warnOfSkipped(pending, context);
  for (const [{ name }, known] of skippable) if (known.length === 0) warnOfEmpty(name, options);
  return pending;
}

/** Whether a row that two files have would be in the table twice, and that is not asked for. */
function storesEachRow({ choice, options }: PendingContext): boolean {
  return !choice.settings.key && !options.force;
}

/** With a file column, rows from two files are not the same. */
function endsOfLoaded(context: PendingContext): FileEnds | undefined {
  if (!storesEachRow(context) || context.choice.settings.fileColumn !== undefined) return undefined;
  const ends = new FileEnds();
  for (const { name, fingerprint } of context.loaded.toSorted(byLoadOrder))
    ends.add(name, fingerprint);
  return ends;
}

async function findSkippable(entries: readonly InputEntry[], context: PendingContext) {
  const { options, choice, loaded, opener } = context;
  const none = new Map<InputEntry, LoadedFile[]>();
  if (options.force || choice.mode === 'replace' || loaded.length === 0) return none;
  if (choice.mode === 'append') {
    const byStamp = groupBy(
      loaded.filter(({ stamp }) => stamp !== null),
      ({ stamp }) => stamp,
    );
    const found = entries.map(
      (entry) => [entry, byStamp.get(stampOf(entry, options)) ?? []] as const,
    );
    return new Map(found.filter(([, files]) => files.length > 0));
  }
  if (!context.isFolder || choice.isRedefined) return none;
  const names = [...entries.map(({ name }) => name), ...loaded.map(({ entry }) => entry)];
  const timeline = new Timeline(names, options.dateOrder ?? choice.settings.dateOrder);
  const sorted = timeline.sort(entries, ({ name }) => name);
  const skippable = await new KeyedFiles(loaded, timeline, options).findSkippable(
    sorted,
    choice.settings,
    opener,
  );
  if ((options.missing ?? 'keep') === 'keep') return skippable;
  // Rows that the input lacks are removed, so all the files of a snapshot are read together.
  // An empty file is read too, and so stops the load.
  if (!takesSnapshots(context) || entries.some(({ name }) => !timeline.dateOf(name))) return none;
  const dates = new Set(
    entries
      .filter((entry) => !skippable.get(entry)?.length)
      .map(({ name }) => timeline.dateOf(name)),
  );
  return new Map([...skippable].filter(([{ name }]) => !dates.has(timeline.dateOf(name))));
}

function findListedEarly(
  entries: readonly InputEntry[],
  skippable: ReadonlyMap<InputEntry, unknown>,
): string[] {
  const lastSkipped = entries.findLastIndex((entry) => skippable.has(entry));
  return entries
    .filter((entry, at) => at < lastSkipped && !skippable.has(entry))
    .map(({ name }) => name);
}

async function findRepeats(
  files: readonly TrackedSource[],
  { loaded, options, samplesOf }: PendingContext,
) {
  const appended = new AppendedFiles(loaded, options, samplesOf);
  const repeats = new Map<TrackedSource, LoadedFile | TrackedSource>();
  // A file that another has grown from is the smaller one, and must be known first.
  for (const file of files.toSorted((a, b) => a.source.file.size - b.source.file.size)) {
    const same = await appended.compare(file);
    if (same) repeats.set(file, same);
  }
  return repeats;
}

function warnOfSkipped({ skipped, repeats }: Pending, { options }: PendingContext): void {
  const names = [...skipped, ...repeats.keys()].map(({ name }) => name);
  if (names.length === 0) return;
  const what = names.length === 1 ? `${names[0]}, as its` : `${names.length} files, as their`;
  const message = `Skipped ${what} content has been loaded. ${optionName('force', true)} loads it again.`;
  warn(options, 'ALREADY_LOADED', message);
}
