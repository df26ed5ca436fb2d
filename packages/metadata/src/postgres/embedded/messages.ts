import type { MessagePort } from 'node:worker_threads';
import type { TextResult } from '../database.ts';
import type { ServerReport } from '../errors.ts';

/** The device, in PGlite's own file system, through which COPY gets its data. */
export const COPY_DEVICE = '/dev/lakekit';

export interface WorkerSettings {
  readonly folder: string;
  readonly pgliteUrl: string;
}

export interface Statement {
  readonly text: string;
  readonly values: readonly (string | null)[];
  readonly copy?: CopyChannel;
}

/** PGlite reads without returning to the event loop, so it sleeps on `sent` until there is more. */
export interface CopyChannel {
  /** Carries `CopyMessage`s to the worker, and one message back for each that it takes. */
  readonly port: MessagePort;
  /** Counts the messages sent. */
  readonly sent: Int32Array;
}

export type CopyMessage = Uint8Array | 'end' | 'fail';
export type Request = Statement | 'close';

/** The worker answers its start and each request with one of these. */
export type Reply =
  { readonly result?: TextResult } | { readonly report: ServerReport } | { readonly crash: string };
