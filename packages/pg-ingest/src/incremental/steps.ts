import { optionName } from '@lakekit/metadata/internal/runtime';
import { IngestError } from '../errors.ts';
import type { IngestOptions } from '../options.ts';
import type { Choice } from '../plan/settings.ts';
import { columnNames } from '../values/names.ts';
import { findRivals, labelOf, type OrderDoubt } from './file-order.ts';
import type { TrackedSource } from './fingerprint.ts';
import { identityOf, type LoadedFile } from './loaded-file.ts';
import { Timeline } from './timeline.ts';

/** Files that go into the table together, as one load of the ledger. */
export interface Step {
  readonly files: readonly TrackedSource[];
  /** When the versions of a history start, if the files' names say so. */
  readonly asOf?: string | undefined;
  /** Set if it is not known which file is newer. The load then stops where they disagree. */
  readonly orderDoubt?: OrderDoubt | undefined;
}

export interface StepContext {
  readonly options: IngestOptions;
  readonly choice: Choice;
  readonly loaded: readonly LoadedFile[];
  /** Whether the input is a folder or several files. One file that is named is taken as it is. */
  readonly isFolder: boolean;
}

/**
 * Puts the files in their order in time, and splits them where the columns or a history's date change.
 *
 * @param listedEarly The names of those that are listed before a file that is skipped.
 */
export function planSteps(
  unsorted: readonly TrackedSource[],
  listedEarly: readonly string[],
  context: StepContext,
): Step[] {
  const { options, choice, loaded } = context;
  if (!context.isFolder && unsorted.length === 1) return [{ files: unsorted }];
  const labels = new Map(
    unsorted.map((file) => [file, labelOf(identityOf(file.source.file, options))]),
  );
  const nameOf = (file: TrackedSource) => labels.get(file) as string;
  const timeline = new Timeline(
    [...labels.values(), ...loaded.map(labelOf)],
    options.dateOrder ?? choice.settings.dateOrder,
  );
  const files = timeline.sort(unsorted, nameOf);
  const names = files.map(nameOf);
  const areSnapshots = takesSnapshots(context) && names.every((name) => timeline.dateOf(name));
  const isWholeTable = choice.mode === 'replace' || (options.missing ?? 'keep') !== 'keep';
  if (isWholeTable) refuseMixedFormats(files);
  const doubt = findDoubt(names, listedEarly, timeline, areSnapshots, context);
  const steps: (Step & { files: TrackedSource[] })[] = [];
  for (const file of files) {
    const asOf = areSnapshots ? onlyDateOf(nameOf(file), timeline) : undefined;
    const step = steps.at(-1);
    const last = step?.files.at(-1);
    if (last && step?.asOf === asOf && (isWholeTable || haveSameColumns(last, file)))
      step?.files.push(file);
    else
      steps.push({
        files: [file],
        asOf,
        orderDoubt: doubt && step && !areSnapshots ? { ...doubt, coversStoredRows: true } : doubt,
      });
  }
  const { key, orderBy } = choice.settings;
  if (!key || orderBy) return steps;
  return steps.map((step) => ({
    ...step,
    orderDoubt: step.orderDoubt ?? findRivals(step.files.map(nameOf), timeline),
  }));
}

/** Whether each date in the files' names is a version of the table. */
export function takesSnapshots({
  choice,
  options,
}: Pick<StepContext, 'choice' | 'options'>): boolean {
  return choice.settings.onChange === 'history' && options.asOf === undefined;
}

function findDoubt(
  names: readonly string[],
  listedEarly: readonly string[],
  timeline: Timeline,
  areSnapshots: boolean,
  { choice: { mode, settings }, loaded }: StepContext,
): OrderDoubt | undefined {
  if (!settings.key || settings.orderBy) return undefined;
  if (settings.onChange === 'history' && !areSnapshots) {
    return { reason: 'a history needs a date for each version', coversStoredRows: false };
  }
  const earlier = mode === 'keyed' ? loaded.map(labelOf) : [];
  const unclear = names.find((name) => timeline.isUnclear(name));
  if (unclear !== undefined && !areSnapshots) {
    const coversStoredRows = earlier.some((name) => !names.includes(name));
    return { reason: `the name ${unclear} does not tell its place in time`, coversStoredRows };
  }
  const misplaced = listedEarly.find((name) => names.includes(name) && !timeline.dateOf(name));
  if (misplaced !== undefined) {
    const reason = `${misplaced} came after files whose names sort later`;
    return { reason, coversStoredRows: true };
  }
  const dates = new Set(names.map((name) => timeline.dateOf(name)));
  const [first] = dates;
  const newer = earlier.find(
    (name) => first && (timeline.dateOf(name) ?? '') > first && !dates.has(timeline.dateOf(name)),
  );
  if (newer === undefined) return undefined;
  return {
    reason: `the newer ${newer} was loaded before and is no longer there`,
    coversStoredRows: true,
  };
}

function onlyDateOf(name: string, timeline: Timeline): string | undefined {
  const readings = timeline.readingsOf(name);
  if (readings.length === 1) return readings[0];
  throw new IngestError(
    'DATE_ORDER_AMBIGUOUS',
    `The date in the name ${name} may be ${readings.map((date) => date.slice(0, 10)).join(' or ')}.`,
    `Pass ${optionName('dateOrder', 'dmy')} or ${optionName('dateOrder', 'mdy')}.`,
    { details: { file: name } },
  );
}

function refuseMixedFormats([first, ...rest]: readonly TrackedSource[]): void {
  const other = rest.find(({ source }) => source.format !== first?.source.format);
  if (!other) return;
  const problem = `${first?.name} and ${other.name} are not of the same format, and this load takes its files as one.`;
  throw new IngestError('OPTION_INVALID', problem, 'Save them all as CSV, or all as JSON.');
}

function haveSameColumns(
  { source: first }: TrackedSource,
  { source: second }: TrackedSource,
): boolean {
  if (first.format !== second.format) return false;
  if (first.format !== 'csv' || first.headers.join('\n') === second.headers.join('\n')) return true;
  const [ours, theirs] = [first, second].map(({ headers }) =>
    columnNames(headers.map((header) => header ?? ''))
      .sort()
      .join(),
  );
  return ours === theirs;
}
