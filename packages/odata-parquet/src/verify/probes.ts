// Small requests that check a result where no count can. One that fails proves nothing.
import { optionName } from '@lakekit/metadata/internal/runtime';
import { readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import { hasCode, ODataError } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import {
  type FilterForm,
  queryOption,
  showUrl,
  withFilterOnly,
  withOption,
  withQuery,
} from '../fetch/urls.ts';

/** Throws if the service has a row after the first `rows` of a query, whose links ended there. */
export async function refuseFurtherRow(client: ServiceClient, url: string, rows: number) {
  if (rows === 0 || rows === Number(queryOption(url, 'top'))) return;
  const skip = Number(queryOption(url, 'skip') ?? 0) + rows;
  const further = await firstRowAt(client, withOption(url, 'skip', String(skip)));
  if (!further?.firstRow) return;
  // A service that ignores $skip sends its first row again.
  const first = await firstRowAt(client, url);
  if (!first?.firstRow || first.firstRow === further.firstRow) return;
  const problem = `${showUrl(url)} gave no link after ${rows} rows, but has more.`;
  const remedy = `Try again. If rows are only ever added at the end, pass ${optionName('checkCount', false)}.`;
  throw new ODataError('ROWS_MISMATCH', problem, remedy, { details: { url: showUrl(url), rows } });
}

/**
 * Throws if a filtered query gave the whole set, and the opposite filter gives the same first row.
 *
 * @param whole The number of rows in the set, if it is known.
 */
export async function refuseIgnoredFilter(
  client: ServiceClient,
  url: string,
  { rows, whole }: { rows: number; whole: number | undefined },
): Promise<void> {
  if (rows === 0 || rows !== (whole ?? rows)) return;
  const query = (form: FilterForm) => {
    const filtered = withFilterOnly(url, new URL(url).pathname, form);
    return withQuery(filtered, { $format: queryOption(url, 'format') });
  };
  if (whole === undefined && !(await endsAfter(client, query('none'), rows))) return;
  const [same, opposite] = await Promise.all([
    firstRowAt(client, query('same')),
    firstRowAt(client, query('opposite')),
  ]);
  if (!same?.firstRow || same.firstRow !== opposite?.firstRow) return;
  const problem = `${showUrl(url)} gave all ${rows} rows of the set, and gives rows for the opposite filter too: the service ignores $filter.`;
  const remedy = 'Get the set without the filter, and select the rows afterwards.';
  throw new ODataError('ROWS_MISMATCH', problem, remedy, { details: { url: showUrl(url), rows } });
}

/** Whether a query is known to have no more rows than this. */
async function endsAfter(client: ServiceClient, url: string, rows: number): Promise<boolean> {
  const page = await firstRowAt(client, withOption(url, 'skip', String(rows)));
  // A service that ignores every option sends the whole result again.
  return page?.rows === 0 || (rows > 1 && page?.rows === rows && page.next === undefined);
}

/** Asks for one row. Undefined if the service does not answer. */
async function firstRowAt(client: ServiceClient, url: string) {
  try {
    const probe = withOption(url, 'top', '1');
    return await client.get(probe, (reply) => readEnvelope(reply, SKIP_ROWS), { retries: 1 });
  } catch (error) {
    const isRefused = hasCode(error, 'REQUEST_REFUSED', 'RESPONSE_INVALID');
    if (isRefused || hasCode(error, 'SERVICE_UNAVAILABLE')) return undefined;
    throw error;
  }
}
