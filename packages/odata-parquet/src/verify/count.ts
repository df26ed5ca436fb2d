import type { RunOptions } from '@lakekit/metadata';
import { optionName, warn } from '@lakekit/metadata/internal/runtime';
import { absentIfRefused, ODataError } from '../errors.ts';
import type { RequestOptions, ServiceClient } from '../fetch/client.ts';
import { showUrl } from '../fetch/urls.ts';

export function countMismatch(url: string, rows: number, count: number): ODataError {
  const problem = `${showUrl(url)} gave ${rows} rows, but the service counts ${count}.`;
  const remedy = `Try again. If the count is wrong, or rows are only ever added at the end, pass ${optionName('checkCount', false)}.`;
  const details = { url: showUrl(url), rows, count };
  return new ODataError('ROWS_MISMATCH', problem, remedy, { details });
}

export function warnOfNoCount(options: RunOptions): void {
  const message = 'The service gives no count, so the rows could not be checked against one.';
  warn(options, 'COUNT_UNKNOWN', message);
}

/** The answer of a `$count` URL, if the service has one. */
export function fetchCount(client: ServiceClient, url: string, options: RequestOptions = {}) {
  const read = ({ body }: { body: Buffer }) => {
    const text = body.toString('utf8', 0, 100).trim();
    return /^\d+$/.test(text) ? Number(text) : undefined;
  };
  return client.get(url, read, { ...options, accept: 'text/plain, */*' }).catch(absentIfRefused);
}
