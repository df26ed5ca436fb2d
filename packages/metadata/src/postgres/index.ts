export type * from './database.ts';
export { describeTable, readTableSchema } from './describe-table.ts';
export {
  DatabaseError,
  type DatabaseErrorCode,
  type ServerReport,
  serverReportOf,
} from './errors.ts';
export { type Drivers, type OpenOptions, openDatabase, withDatabase } from './open.ts';
export { printResult, runQueryCommand } from './query-command.ts';
export { type DatabaseTarget, isDatabaseTarget, locate, type PgHandle } from './target.ts';
export { transactionSettings } from './transaction.ts';
