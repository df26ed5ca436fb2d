import type { CopyData, CopyTarget, TextResult } from '@lakekit/metadata/postgres';
import type { Dialect, Sql } from '@lakekit/metadata/sql';

/** One connection to a warehouse. The caller begins and ends its transactions. */
export interface Session {
  readonly dialect: Dialect;
  /** Where it is, for messages. */
  readonly label: string;
  /** The role that `up` made for this warehouse. */
  readonly iamRole?: string | undefined;
  /** One statement. Its values are sent as literals, as COPY and DDL take no parameters. */
  run(statement: Sql): Promise<TextResult>;
  /** Absent on Redshift, which reads S3 itself. */
  readonly copyIn?: ((target: CopyTarget, data: CopyData) => Promise<number>) | undefined;
}
