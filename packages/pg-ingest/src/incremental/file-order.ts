import { groupBy } from '@lakekit/metadata/internal/runtime';
import type { TextFile } from '../input/lines.ts';
import type { ReadOptions } from '../read/options.ts';
import { type FileIdentity, identityOf } from './loaded-file.ts';
import { dateInName } from './name-dates.ts';
import { fullStemOf, patternOf, stemsOf } from './name-stems.ts';
import { Timeline } from './timeline.ts';

export interface OrderDoubt {
  readonly reason: string;
  /** Whether the files may also be older than the ones that the stored rows came from. */
  readonly coversStoredRows: boolean;
  /** A number for each file, if only the order of those with the same number is in doubt. */
  readonly groups?: readonly number[];
}

/** The files of a scan, in the order in which a first load would take them. */
export function oldestFirst(files: readonly TextFile[], options: ReadOptions): TextFile[] {
  const nameOf = (file: TextFile) => labelOf(identityOf(file, options));
  return new Timeline(files.map(nameOf), options.dateOrder).sort(files, nameOf);
}

/** Whether the names leave open which of two files is newer. */
export function isOrderInDoubt(files: readonly TextFile[], options: ReadOptions): boolean {
  const names = files.map((file) => labelOf(identityOf(file, options)));
  const timeline = new Timeline(names, options.dateOrder);
  return (
    names.some((name) => timeline.isUnclear(name)) || findRivals(names, timeline) !== undefined
  );
}

/**
 * Files of one date, or a file and those that add to its name, have an order only if their names
 * differ in nothing but numbers. `orders-corrected.csv` sorts before `orders.csv`.
 */
export function findRivals(names: readonly string[], timeline: Timeline): OrderDoubt | undefined {
  const stems = new Set(names.map(fullStemOf));
  const families = groupBy(
    [...names.entries()],
    ([, name]) => timeline.dateOf(name) ?? stemsOf(name).find((stem) => stems.has(stem)),
  );
  const groups = names.map((_, at) => at);
  for (const family of families.values()) {
    if (new Set(family.map(([, name]) => patternOf(name))).size === 1) continue;
    for (const [at] of family) groups[at] = family[0]?.[0] as number;
  }
  if (new Set(groups).size === names.length) return undefined;
  return { reason: 'their names do not tell which is newer', coversStoredRows: false, groups };
}

/** A member of an archive that has no date in its name has the archive's. */
export function labelOf({ name, entry }: FileIdentity): string {
  return name === entry || dateInName(name) ? name : entry;
}
