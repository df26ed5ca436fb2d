export { DatabaseError } from '../postgres/errors.ts';
export { openDatabase } from '../postgres/open.ts';
export { distinctNames, printResult, runQueryCommand } from '../postgres/query-command.ts';
export { isDatabaseTarget, locate } from '../postgres/target.ts';
export { transactionSettings } from '../postgres/transaction.ts';
