export type Row = Readonly<Record<string, unknown>>;

/** An array will do. A generated set makes each row when it is asked for. */
export interface Rows {
  readonly length: number;
  at(index: number): Row | undefined;
}

/** One StatLine table as one version of the service has it. */
export interface CbsTable {
  readonly id: string;
  readonly version: 'v3' | 'v4';
  /** The row of TableInfos, or Properties. */
  readonly info: Row;
  /** All the other sets, by name. */
  readonly sets: Readonly<Record<string, Rows>>;
  /** The count to publish, if not the true one. */
  readonly count?: number;
}

export function rowsOf(rows: Rows | undefined): Row[] {
  return Array.from({ length: rows?.length ?? 0 }, (_, index) => rows?.at(index) as Row);
}

export function publishedCount({ count, sets }: CbsTable): number {
  return count ?? (sets.TypedDataSet ?? sets.Observations)?.length ?? 0;
}
