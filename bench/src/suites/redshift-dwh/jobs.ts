import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapConcurrently, s3ClientSettings } from '@lakekit/metadata';
import { type LoadOptions, loadWarehouse } from '@lakekit/redshift-dwh';
import type { AwsServer } from '@lakekit/testkit';
import type { Timed } from '../../harness/contender.ts';

const AT_ONCE = 64;

export async function load(
  { model = 'sparkify', ...options }: LoadOptions & { model?: string },
  timed: Timed,
): Promise<void> {
  await timed(() => loadWarehouse(model, options));
}

export async function upload(
  config: AwsServer['clientConfig'],
  Bucket: string,
  folder: string,
  names: readonly string[],
): Promise<void> {
  const { PutObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  const client = new S3Client(config);
  await mapConcurrently(names, 16, async (Key) =>
    client.send(new PutObjectCommand({ Bucket, Key, Body: await readFile(join(folder, Key)) })),
  );
  client.destroy();
}

export async function fetchAll(
  { bucket: Bucket }: { bucket: string },
  timed: Timed,
): Promise<void> {
  const { GetObjectCommand, paginateListObjectsV2, S3Client } = await import('@aws-sdk/client-s3');
  const client = new S3Client(s3ClientSettings());
  await timed(async () => {
    const keys: (string | undefined)[] = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket })) {
      keys.push(...Contents.map(({ Key }) => Key));
    }
    await mapConcurrently(keys, AT_ONCE, async (Key) => {
      const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
      await Body?.transformToByteArray();
    });
  });
  client.destroy();
}
