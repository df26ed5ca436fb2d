import { DeleteObjectCommand, paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import type { AwsServer, PostgresServer } from '@lakekit/testkit';

export const BUCKET = 'my-bucket';

export interface Services {
  readonly postgres: PostgresServer;
  readonly minio: AwsServer;
  readonly moto: AwsServer;
  readonly cbs: { readonly env: Record<string, string> };
}

/** What an example of the docs may count on: an empty bucket, catalogue and database, and CBS. */
export async function freshEnvironment(services: Services): Promise<Record<string, string>> {
  const { postgres, minio, moto, cbs } = services;
  const [databaseUrl] = await Promise.all([
    postgres.createDatabase(),
    emptyBucket(minio),
    fetch(`${moto.endpoint}/moto-api/reset`, { method: 'POST' }),
  ]);
  return {
    ...moto.env,
    ...cbs.env,
    AWS_ENDPOINT_URL_S3: minio.endpoint,
    DATABASE_URL: databaseUrl,
  };
}

async function emptyBucket({ clientConfig }: AwsServer): Promise<void> {
  const client = new S3Client(clientConfig);
  for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: BUCKET })) {
    for (const { Key } of Contents)
      await client.send(new DeleteObjectCommand({ Bucket: BUCKET, Key }));
  }
  client.destroy();
}
