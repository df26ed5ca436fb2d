import type * as Sdk from '@aws-sdk/client-s3';
import { connectToS3, type S3Connection } from '@lakekit/metadata/internal/storage';
import type { StorageOptions, StoreOptions } from '../options.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;

type ObjectSettings = Pick<
  Sdk.PutObjectCommandInput,
  'ServerSideEncryption' | 'SSEKMSKeyId' | 'StorageClass' | 'Tagging' | 'ACL'
>;

export interface WritingConnection extends S3Connection<Sdk.S3Client> {
  readonly sdk: typeof import('./s3-sdk.ts');
  readonly dataSettings: ObjectSettings;
  /** A bucket policy may demand encryption or tags of markers too. An archive class would cost. */
  readonly markerSettings: ObjectSettings;
}

export async function connectForWriting(
  options: StoreOptions & StorageOptions,
): Promise<WritingConnection> {
  const sdk = await import('./s3-sdk.ts');
  const { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const client = options.client as Sdk.S3Client | undefined;
  const { sse, sseKmsKeyId, tags = {} } = options;
  const pairs = Object.entries(tags).map((pair) => pair.map(encodeURIComponent).join('='));
  const markerSettings = {
    ServerSideEncryption: sse ?? (sseKmsKeyId ? 'aws:kms' : undefined),
    SSEKMSKeyId: sseKmsKeyId,
    Tagging: pairs.join('&') || undefined,
    ACL: options.acl,
  } as ObjectSettings;
  return {
    ...connectToS3(sdk, { client, signal, timeoutSeconds }),
    sdk,
    dataSettings: { ...markerSettings, StorageClass: options.storageClass as Sdk.StorageClass },
    markerSettings,
  };
}
