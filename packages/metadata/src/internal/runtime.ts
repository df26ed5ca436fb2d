export { Spool, type SpoolEntry } from '../arrow/source/spool.ts';
export { isBooleanWord } from '../arrow/values/boolean.ts';
export { readDocument } from '../document/document.ts';
export { messageOf } from '../errors.ts';
export { redact, registerSecret, registerSecretsIn } from '../redact.ts';
export { type Backoff, backOff, backoffMs } from '../runtime/backoff.ts';
export { chunksOf, groupBy, sumOf } from '../runtime/collections.ts';
export {
  mapConcurrently,
  ownSignal,
  pause,
  unlessAborted,
} from '../runtime/concurrency.ts';
export { didYouMean } from '../runtime/did-you-mean.ts';
export { stringifyJson } from '../runtime/exact-json.ts';
export { forCaller, optionName } from '../runtime/option-name.ts';
export {
  callbackShape,
  checkOptions,
  clientShape,
  runOptionsShape,
  warn,
  warningOptionsShape,
} from '../runtime/options.ts';
export { findOwnFile } from '../runtime/own-file.ts';
export { checkShape, formatProblems } from '../runtime/problems.ts';
export { LOCK_PREFIX, type LockHolder, lockFolder } from '../runtime/process-lock.ts';
export { awaitedLater, readAhead } from '../runtime/read-ahead.ts';
export { Semaphore } from '../runtime/semaphore.ts';
