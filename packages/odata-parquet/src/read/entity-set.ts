import type { Summary } from '../decode/pages.ts';
import type { Plan } from '../decode/plan.ts';
import { layOut } from '../schema/layout.ts';
import type { Field, Layout } from '../schema/shape.ts';
import { surveyLayout } from '../schema/survey.ts';
import { bodyOf, type Parts, type Start } from './parts.ts';
import type { Session } from './session.ts';
import type { EqualRows, Tally } from './tally.ts';

/** A set that is ready to be read: CBS's table and any other service's differ only in these. */
export interface EntitySet extends Start {
  readonly name: string;
  readonly declared: readonly Field[];
  /** Whether the schema can only be settled after the last page. */
  readonly needsSurvey: boolean;
  readonly equalRows: EqualRows;
  /** The rows that are expected, for progress. */
  readonly expectedRows?: number | undefined;
  plan(layout: Layout): Plan;
  /** Throws unless these are all the rows. */
  verify(tally: Tally): Promise<void>;
}

export function declaredPlan(set: EntitySet): Plan {
  return set.plan(layOut(set.declared));
}

/** @param again Gives the same pages once more, after `parts` has ended. */
export async function surveyedPlan(
  set: EntitySet,
  parts: Parts,
  again: () => Parts,
): Promise<Plan> {
  async function* bodiesOf(each: Parts) {
    for await (const part of each) yield bodyOf(part);
  }
  return set.plan(await surveyLayout(set.declared, bodiesOf(parts), () => bodiesOf(again())));
}

/** Passes the parts on, counting them and reporting progress. */
export async function* tallied<Page extends Summary>(
  session: Session,
  set: EntitySet,
  parts: AsyncIterable<Page> | Iterable<Page>,
  tally: Tally,
): AsyncGenerator<Page> {
  const report = () => {
    const progress = { phase: set.name, done: tally.rows, total: set.expectedRows, unit: 'rows' };
    session.options.onProgress?.(progress);
  };
  for await (const part of parts) {
    tally.add(part);
    yield part;
    report();
  }
}
