import { unescape as unescapeQuery } from 'node:querystring';
import { ODataError } from '../errors.ts';
import { decodedSegments, withoutLogin } from '../fetch/urls.ts';
import { isDeltaFunction } from '../schema/model.ts';

/** A fragment is never sent, so the service gets its link as it gave it. */
const SET_MARK = '#set=';

/** The link for the next run. If its own address is not that of the set, a mark names the set. */
export function linkForNextRun(link: string, url: string): string {
  const set = addressOf(url);
  const mark = addressOf(link) === set ? '' : SET_MARK + encodeURIComponent(set);
  return withoutLogin(link) + mark;
}

/**
 * The changes of another set would overwrite rows of this one, and its own would be lost.
 *
 * @param namesSet Whether the link's address is that of a set. Any other may be an opaque one.
 */
export function refuseLinkOfOtherSet(link: string, url: string, namesSet: boolean): void {
  const [, mark] = link.split(SET_MARK);
  if (mark === undefined && !namesSet) return;
  const linked = mark === undefined ? addressOf(link) : unescapeQuery(mark);
  const wanted = addressOf(url);
  if (linked === wanted) return;
  const problem = `The delta link gives the changes of ${linked}, and not those of ${wanted}.`;
  const remedy = 'Keep a link of its own for each set, and give it with the URL of its first run.';
  throw new ODataError('OPTION_INVALID', problem, remedy);
}

function addressOf(url: string): string {
  const segments = decodedSegments(url).filter((segment) => !isDeltaFunction(segment));
  return [new URL(url).origin, ...segments].join('/');
}
