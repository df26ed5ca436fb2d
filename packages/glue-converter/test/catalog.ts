import { Glue, paginateGetPartitions } from '@aws-sdk/client-glue';
import { S3 } from '@aws-sdk/client-s3';
import { GlueFault, startStrictGlue } from '@lakekit/testkit/glue/index';
import { useServer } from '@lakekit/testkit/vitest';
import { beforeEach } from 'vitest';
import { GlueTable } from '../src/index.ts';
import { columns, schema, warningLog } from './schemas.ts';

/** One strict Glue for the file. Its pages are small, so that a few partitions fill several. */
export async function useCatalog() {
  const server = await useServer('moto', () => startStrictGlue({ pageSize: 40 }));
  const bucket = await server?.createBucket();
  let cases = 0;
  beforeEach(() => {
    if (!server) return;
    server.intercept = undefined;
    server.calls.length = 0;
  });
  return { server, newCase: (options?) => newCase(server, bucket, `db${++cases}`, options) };
}

/** A database and a folder of its own, with the SDK's plain view of what is in them. */
function newCase(server, bucket, database, options) {
  const client = new Glue({ ...server.clientConfig, maxAttempts: 1 });
  const s3Client = new S3(server.clientConfig);
  const log = warningLog();
  const location = `s3://${bucket}/${database}/trips/`;
  const names = { DatabaseName: database, TableName: 'trips' };
  const plain = (fields = {}) =>
    schema({ database_name: database, table_location: location, ...fields });
  return {
    ...log,
    client,
    s3Client,
    bucket,
    database,
    location,
    names,
    target: { database, table: 'trips' },
    glue: new GlueTable({
      client,
      s3Client,
      onWarning: log.onWarning,
      ignoreWarnings: true,
      ...options,
    }),
    schema: plain,
    /** Partitioned by `day`. */
    daily: (types = { id: 'int32', city: 'string' }, fields = {}) =>
      plain({ columns: columns({ ...types, day: 'string' }), partitions: ['day'], ...fields }),
    table: async () => (await client.getTable({ DatabaseName: database, Name: 'trips' })).Table,
    create: async (table) => {
      await client.createDatabase({ DatabaseInput: { Name: database } });
      await client.createTable({ DatabaseName: database, TableInput: { Name: 'trips', ...table } });
    },
    partitions: async () => {
      const all = [];
      for await (const page of paginateGetPartitions({ client }, { ...names }))
        all.push(...page.Partitions);
      return all;
    },
    put: (key, text = 'rows') =>
      s3Client.putObject({
        Bucket: bucket,
        Key: `${database}/trips/${key}`,
        Body: Buffer.from(text),
      }),
    remove: (key) => s3Client.deleteObject({ Bucket: bucket, Key: `${database}/trips/${key}` }),
    /** The operations that `work` sent, but for reads. */
    writesOf: async (work) => {
      const start = server.calls.length;
      await work();
      const operations = server.calls.slice(start).map(({ operation }) => operation);
      return operations.filter((operation) => !operation.includes('Get'));
    },
  };
}

export function days(count) {
  return Array.from({ length: count }, (_, index) => ({ values: { day: `d${index}` } }));
}

/** An interceptor that fails the first `times` calls of an operation. */
export function failing(operation, code, times = Number.POSITIVE_INFINITY) {
  let left = times;
  return async (call, pass) => {
    if (call.operation === operation && left-- > 0) throw new GlueFault(code, 'Not now');
    return pass();
  };
}

/** An interceptor that lets another writer in just before the first call of an operation. */
export function racing(operation, otherWriter) {
  let hasRaced = false;
  return async (call, pass) => {
    if (call.operation === operation && !hasRaced) {
      hasRaced = true;
      await otherWriter();
    }
    return pass();
  };
}
