import { optionName } from '@lakekit/metadata/internal/runtime';
import type { DecodePlan } from '../decode/plan.ts';
import { ODataError } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { pathSegments, queryOption, showUrl } from '../fetch/urls.ts';
import type { EntitySet, UncheckedSet } from '../read/entity-set.ts';
import { isDeltaFunction } from '../schema/model.ts';
import type { Layout } from '../schema/shape.ts';
import { DELETED_COLUMN, missingDeltaLink, rowsOfChanges } from './changes.ts';
import { linkForNextRun } from './links.ts';
import type { TrackedSet } from './whole-rows.ts';

/** Whether a URL gives changes even if the caller does not say so. */
export function isDeltaUrl(url: string): boolean {
  return isDeltaFunction(pathSegments(url).at(-1)) || queryOption(url, 'deltatoken') !== undefined;
}

/** @param onLink Is given the link for the next run, once all pages are in. */
export function trackChanges(
  client: ServiceClient,
  set: UncheckedSet,
  tracked: TrackedSet,
  onLink: (link: string) => void,
): EntitySet {
  if (tracked.key.length === 0) {
    const problem = `No $metadata gives the key of ${showUrl(tracked.url)}, which changes need.`;
    throw new ODataError('OPTION_INVALID', problem, `Name it with ${optionName('key')}.`);
  }
  const { delta } = client.options;
  return {
    ...set,
    url: typeof delta === 'string' ? delta : set.url,
    prefer: ['odata.track-changes', ...tracked.prefer],
    mayBeSingle: false,
    needsTwoPasses: true,
    repeatedRows: 'unlikely',
    rewriteRows: (page) => rowsOfChanges(client, tracked, page),
    plan: (layout) => withDeletedColumn(set.plan(withoutDeleted(layout))),
    async verify({ deltaLink }) {
      if (deltaLink === undefined) throw missingDeltaLink(tracked.url);
      onLink(linkForNextRun(deltaLink, tracked.url));
    },
  };
}

function withoutDeleted(layout: Layout): Layout {
  return { ...layout, fields: layout.fields.filter(({ name }) => name !== DELETED_COLUMN) };
}

/** Keys may repeat here, and a deleted row has only its key, so all else must be nullable. */
function withDeletedColumn(plan: DecodePlan): DecodePlan {
  const key = plan.table.primary_key ?? [];
  const others = plan.columns
    .filter(({ source }) => source !== DELETED_COLUMN)
    .map((each) => ({
      ...each,
      column: { ...each.column, nullable: !key.includes(each.column.name) },
    }));
  const column = { name: DELETED_COLUMN, type: 'bool', nullable: false };
  const { fields } = withoutDeleted(plan.layout);
  return {
    table: plan.table,
    layout: {
      ...plan.layout,
      fields: [...fields, { name: DELETED_COLUMN, type: { kind: 'bool' } }],
    },
    columns: [...others, { source: DELETED_COLUMN, column }],
  };
}
