import type { Database, Transaction } from '@lakekit/metadata/postgres';
import type { KeyFilter } from '../copy/key-filter.ts';
import type { OrderDoubt } from '../incremental/file-order.ts';
import type { RecordChunk, SurveyedFile } from '../infer/input-survey.ts';
import type { Rejects } from '../infer/rejects.ts';
import type { IngestOptions } from '../options.ts';
import type { LoadPlan, Table } from '../plan/load-plan.ts';

/** The rows of a load. Their survey may be whole only once they have been read. */
export interface Input {
  readonly files: readonly SurveyedFile[];
  readonly expectedRows: number;
  read(): AsyncIterable<RecordChunk>;
}

/** Work for the transaction while other connections copy. The signal aborts if they fail. */
export type SideTask = (signal: AbortSignal | undefined) => Promise<void>;

/** One load while it runs, inside the transaction that holds its table's lock. */
export interface LoadJob extends Input {
  readonly database: Database;
  readonly transaction: Transaction;
  readonly plan: LoadPlan;
  readonly options: IngestOptions;
  readonly staging: Table;
  /** How many other connections copy into staging. With none, the transaction does. */
  readonly helpers: number;
  readonly rejects: Rejects;
  /** Set if it is not known which file is newer. The load then stops where they disagree. */
  readonly orderDoubt: OrderDoubt | undefined;
  /** Whether the server ends a transaction that stays idle. It does not end one that stalls in a COPY. */
  readonly hasIdleLimit: boolean;
  /** Whether the run's step before had the same plan, and so left all the tables ready for this one. */
  readonly repeatsPlan: boolean;
  /** Whether no more files follow in this run. Until then the staging tables stay. */
  readonly isLastStep: boolean;
  /** Set if the table has refused to take all of these rows at once, so that this is not tried again. */
  readonly hasRefusedInsert?: boolean;
  /** Learns, while the rows are staged, whether a key may stand twice. */
  readonly keys?: KeyFilter | undefined;
}

/** What became of the rows of a load, and of the stored rows that it lacked. */
export interface Outcome {
  readonly inserted: number;
  readonly updated: number;
  readonly unchanged: number;
  /** A later row of the input had the same key. */
  readonly superseded: number;
  /** A trigger kept them out with no error. */
  readonly dropped: number;
  /** Rows of the input that ask for their key to be removed. */
  readonly deletions: number;
  readonly deleted: number;
  readonly closed: number;
}

export const NOTHING: Outcome = {
  inserted: 0,
  updated: 0,
  unchanged: 0,
  superseded: 0,
  dropped: 0,
  deletions: 0,
  deleted: 0,
  closed: 0,
};
