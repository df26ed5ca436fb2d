import { inferLayout } from '../decode/infer-layout.ts';
import type { PageSummary } from '../decode/pages.ts';
import type { DecodePlan } from '../decode/plan.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { layOut } from '../schema/layout.ts';
import type { Field, Layout } from '../schema/shape.ts';
import type { PageTally, RepeatedRows } from '../verify/page-tally.ts';
import { bodyOf, type Parts } from './json-parts.ts';
import type { Start } from './pages.ts';

/** A set that is ready to be read: CBS's table and any other service's differ only in these. */
export interface EntitySet extends Start {
  readonly name: string;
  readonly declared: readonly Field[];
  /** Whether the schema can only be settled after the last page. */
  readonly needsTwoPasses: boolean;
  readonly repeatedRows: RepeatedRows;
  /** The rows that are expected, for progress. */
  readonly expectedRows?: number | undefined;
  /** Matches the keys of the annotations that become columns. */
  readonly annotations?: RegExp | undefined;
  plan(layout: Layout): DecodePlan;
  /** Throws if the pages so far, of which this is the latest, show that the rest is of no use. */
  checkPage?(page: PageSummary, tally: PageTally): void;
  /** Throws unless these are all the rows. */
  verify(tally: PageTally): Promise<void>;
}

/** A set for which it is not yet known how its end is checked. */
export type UncheckedSet = Omit<EntitySet, 'verify'>;

export function declaredPlan(set: EntitySet): DecodePlan {
  return { ...set.plan(layOut(set.declared)), isTentative: true };
}

/** @param again Gives the same pages once more, after `parts` has ended. */
export async function inferredPlan(
  set: EntitySet,
  parts: Parts,
  again: () => Parts,
): Promise<DecodePlan> {
  async function* bodiesOf(each: Parts) {
    for await (const part of each) yield bodyOf(part);
  }
  const bodiesAgain = () => bodiesOf(again());
  return set.plan(await inferLayout(set.declared, bodiesOf(parts), bodiesAgain, set.annotations));
}

/** Passes the parts on and reports progress. It ends only if they are all the rows. */
export async function* tallied<Page extends PageSummary>(
  client: ServiceClient,
  set: EntitySet,
  parts: AsyncIterable<Page> | Iterable<Page>,
  tally: PageTally,
): AsyncGenerator<Page> {
  const report = () => {
    const progress = { phase: set.name, done: tally.rows, total: set.expectedRows, unit: 'rows' };
    client.options.onProgress?.(progress);
  };
  for await (const part of parts) {
    tally.add(part);
    set.checkPage?.(part, tally);
    yield part;
    report();
  }
  await set.verify(tally);
}
