import { LakekitError } from '../errors.ts';

export type SqlErrorCode = 'IDENTIFIER_INVALID' | 'TYPE_INVALID' | 'TABLE_INVALID';

export class SqlError extends LakekitError<SqlErrorCode> {
  override readonly name = 'SqlError';
}
