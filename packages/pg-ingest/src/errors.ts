import { LakekitError } from '@lakekit/metadata';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { MAX_COLUMNS } from '@lakekit/metadata/internal/sql';

export type IngestErrorCode =
  | 'OPTION_INVALID'
  | 'FILE_UNREADABLE'
  | 'FILE_EMPTY'
  | 'FILE_CHANGED'
  | 'FILE_TOO_LARGE'
  | 'DISK_FULL'
  | 'ENCODING_INVALID'
  | 'RECORD_TOO_LARGE'
  | 'LAYOUT_AMBIGUOUS'
  | 'HEADER_MISMATCH'
  | 'DATE_ORDER_AMBIGUOUS'
  | 'DECIMAL_MARK_AMBIGUOUS'
  | 'CURRENCY_MIXED'
  | 'ROW_INVALID'
  | 'COLUMN_NOT_FOUND'
  | 'COLUMN_RENAMED'
  | 'COLUMN_UNEXPECTED'
  | 'TABLE_NAME_NEEDED'
  | 'TABLE_TOO_WIDE'
  | 'TABLE_CONFLICT'
  | 'SETTINGS_CONFLICT'
  | 'REMOVAL_REFUSED'
  | 'HISTORY_OUT_OF_ORDER'
  | 'LOAD_NOT_FOUND'
  | 'LEDGER_TOO_NEW'
  | 'LEDGER_TOO_OLD'
  | 'FILE_OVERLAPS'
  | 'FILE_CUT_OFF'
  | 'FILE_ORDER_AMBIGUOUS'
  | 'ROW_ORDER_AMBIGUOUS'
  | 'COUNT_MISMATCH';

declare module '@lakekit/metadata' {
  interface ErrorCodes {
    ingest: IngestErrorCode;
  }
}

export class IngestError extends LakekitError<IngestErrorCode> {
  override readonly name = 'IngestError';
}

const MAX_SHOWN = 80;

/** PostgreSQL's text can't hold a NUL, so its picture stands in. */
export function storable(text: string): string {
  return text.replaceAll('\0', '␀');
}

/** The start of a text, cut between characters. */
export function excerpt(text: string): string {
  if (text.length <= MAX_SHOWN) return storable(text);
  return `${storable(text.slice(0, MAX_SHOWN)).replace(/\p{Cs}$/u, '')}…`;
}

/** A user's value as a message quotes it. */
export function show(text: string): string {
  return JSON.stringify(excerpt(text));
}

export function showAll(names: readonly string[]): string {
  const more = names.length > 20 ? ` and ${names.length - 20} more` : '';
  return names.slice(0, 20).map(show).join(', ') + more;
}

export function refuseTooWide(columns: number): void {
  if (columns <= MAX_COLUMNS) return;
  throw new IngestError(
    'TABLE_TOO_WIDE',
    `The table would have more than ${MAX_COLUMNS} columns, which is PostgreSQL's limit.`,
    `Choose some with ${optionName('columns')}, or split the file.`,
  );
}
