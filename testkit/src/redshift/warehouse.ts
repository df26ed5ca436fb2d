import type { AwsServer } from '../servers/aws.ts';
import type { PostgresServer } from '../servers/postgres.ts';
import type { Server } from '../servers/process.ts';
import { jsonReply, operationOf, serve } from './aws-json.ts';
import { DataApi } from './data-api.ts';
import { prepareDatabase, RedshiftSession, type Shared } from './session.ts';
import { startWire } from './wire.ts';

/** One empty warehouse, by each way of reaching it. */
export interface RedshiftDatabase {
  readonly dataApiUrl: string;
  readonly wireUrl: string;
  /** The PostgreSQL database behind it, for looking at the result. */
  readonly postgresUrl: string;
}

export interface RedshiftStandIn extends Server, Pick<Shared, 'statements' | 'intercept'> {
  /** Points the Data API and S3 clients of a process at the stand-in and its bucket server. */
  readonly env: Record<string, string>;
  /** @param name What the Data API calls it. By default a fresh one. */
  createDatabase(name?: string): Promise<RedshiftDatabase>;
}

/** Redshift's SQL, COPY and Data API over PostgreSQL. Reading CSV or Parquet needs Python. */
export async function startRedshift(
  postgres: PostgresServer,
  storage: AwsServer,
): Promise<RedshiftStandIn> {
  const { S3Client } = await import('@aws-sdk/client-s3');
  const shared: Shared = {
    s3: new S3Client(storage.clientConfig),
    statements: [],
    intercept: undefined,
    keyColumns: new Set(),
  };
  const databases = new Map<string, string>();
  const open = (name: string) => {
    const url = databases.get(name);
    return url ? new RedshiftSession(url, shared) : undefined;
  };
  const api = new DataApi(open);
  const http = await serve((body, headers) =>
    jsonReply(() => api.answer(operationOf(headers), JSON.parse(body))),
  );
  const wire = await startWire(open);
  const createDatabase = async (name = `db_${databases.size + 1}`) => {
    await api.expire();
    const postgresUrl = await postgres.createDatabase();
    await prepareDatabase(postgresUrl);
    databases.set(name, postgresUrl);
    const wireUrl = `redshift://admin@127.0.0.1:${wire.port}/${name}?sslmode=disable`;
    return { dataApiUrl: `redshift-data://workgroup/test/${name}`, wireUrl, postgresUrl };
  };
  const stop = async () => {
    await Promise.all([http.stop(), wire.stop(), api.expire(true)]);
    shared.s3.destroy();
  };
  const env = {
    AWS_ENDPOINT_URL_REDSHIFT_DATA: http.endpoint,
    AWS_ENDPOINT_URL_S3: storage.endpoint,
  };
  return Object.assign(shared, { env, createDatabase, stop });
}
