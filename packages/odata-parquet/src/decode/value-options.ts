import { optionName } from '@lakekit/metadata/internal/runtime';
import type { JsonCursor, ValueOptions } from '@lakekit/metadata/json';
import { ODataError } from '../errors.ts';
import { showUrl } from '../fetch/urls.ts';
import { isAnnotation, pathKey } from '../schema/shape.ts';
import { marksDeletion } from './members.ts';
import type { DecodePlan } from './plan.ts';
import { odataDecoder } from './value-decoders.ts';

const PLACEHOLDER = /^\s*\{\s*"__(deferred|mediaresource)"/;

/** How a page's values are read. With a tentative layout, a property that it lacks is an error. */
export function valueOptions({ layout, isTentative }: DecodePlan, url: () => string): ValueOptions {
  return {
    ignoreKey(key, cursor) {
      if (marksDeletion(key, () => cursor.fork().readSource())) throw unexpectedDeletion(url());
      if (!isTentative) return layout.skipsOthers || holdsNoData(key, cursor);
      if (isAnnotation(key) && !key.endsWith('nextLink')) return true;
      if (!isAnnotation(key) && (layout.skipsOthers || isPlaceholder(cursor))) return true;
      throw unexpectedProperty(key, url());
    },
    customize: ({ builder, path }, standard) =>
      odataDecoder(builder, layout.formats.get(pathKey(path)), standard),
  };
}

function holdsNoData(key: string, cursor: JsonCursor): boolean {
  return (
    isAnnotation(key) || key.startsWith('__') || isPlaceholder(cursor) || cursor.fork().skipNull()
  );
}

function isPlaceholder({ bytes, at }: JsonCursor): boolean {
  return PLACEHOLDER.test(bytes.toString('latin1', at, at + 128));
}

function unexpectedProperty(key: string, url: string): ODataError {
  const problem = `${showUrl(url)} has the property "${key}", which $metadata and the earlier pages lack.`;
  const remedy = `Pass ${optionName('twoPass', true)}, which settles the schema after the last page.`;
  return new ODataError('SCHEMA_CHANGED', problem, remedy, { details: { url: showUrl(url) } });
}

function unexpectedDeletion(url: string): ODataError {
  const problem = `${showUrl(url)} reports a deleted row, so it gives changes and not a table.`;
  const remedy = `Pass ${optionName('delta', true)}, which marks such rows in the column _deleted.`;
  return new ODataError('RESPONSE_INVALID', problem, remedy, { details: { url: showUrl(url) } });
}
