import { MetadataError } from '../errors.ts';

export interface S3Location {
  readonly bucket: string;
  /** As written, with no leading slash. An S3 URL is plain text: nothing in it is percent-encoded. */
  readonly key: string;
}

export interface S3ClientSettings {
  readonly forcePathStyle: boolean;
  readonly followRegionRedirects: boolean;
  readonly maxAttempts?: number;
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly socketTimeout: number;
    readonly httpAgent: { readonly maxSockets: number };
    readonly httpsAgent: { readonly maxSockets: number };
  };
}

const MAX_SOCKETS = 256;

export function isS3Url(url: string): boolean {
  return /^s3[an]?:\/\//i.test(url);
}

export function parseS3Url(url: string): S3Location {
  const match = /^s3[an]?:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(url);
  if (match?.[1]) return { bucket: match[1], key: match[2] ?? '' };
  throw new MetadataError(
    'URL_INVALID',
    `${JSON.stringify(url)} is not an S3 URL.`,
    'Write it as s3://bucket/folder/.',
  );
}

/** Settings for `new S3Client()`. Credentials, region and endpoint stay with the SDK's own chain. */
export function s3ClientSettings(env: NodeJS.ProcessEnv = process.env): S3ClientSettings {
  return {
    forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
    followRegionRedirects: true,
    ...(env.AWS_MAX_ATTEMPTS ? {} : { maxAttempts: 6 }),
    // The SDK has no timeout of its own, so a silent peer would hang a job for ever.
    requestHandler: {
      connectionTimeout: 10_000,
      socketTimeout: 60_000,
      httpAgent: { maxSockets: MAX_SOCKETS },
      httpsAgent: { maxSockets: MAX_SOCKETS },
    },
  };
}
