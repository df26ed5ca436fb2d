import type { MetadataLike, RunOptions } from '@lakekit/metadata';
import { COMPRESSIONS } from '@lakekit/metadata/internal/parquet';
import { callbackShape, forCaller, runOptionsShape } from '@lakekit/metadata/internal/runtime';
import { metadataShape } from '@lakekit/metadata/internal/schema';
import type { Compression } from '@lakekit/metadata/parquet';
import type { Dispatcher } from 'undici';
import * as z from 'zod';

export type CbsVersion = 'v3' | 'v4';

/** A bearer token, and when it expires in milliseconds since 1970, as Azure's credentials give it. */
export interface AccessToken {
  readonly token: string;
  readonly expiresOnTimestamp?: number | undefined;
}

export type TokenFunction = (context: {
  readonly signal: AbortSignal;
}) => string | AccessToken | Promise<string | AccessToken>;

/** OAuth 2 client credentials. */
export interface OAuthOptions {
  readonly tokenUrl: string;
  readonly clientId: string;
  /** Defaults to the environment variable `LAKEKIT_OAUTH_CLIENT_SECRET`. */
  readonly clientSecret?: string | undefined;
  readonly scope?: string | undefined;
  /** For token endpoints that take this instead of `scope`. */
  readonly resource?: string | undefined;
  /** Send the secret in the request's body (`post`, the default) or as Basic authentication. */
  readonly clientAuth?: 'post' | 'basic' | undefined;
}

export interface ServiceOptions extends RunOptions {
  /** Gives a bearer token. It is called again shortly before that expires, and after a 401. */
  readonly token?: TokenFunction | undefined;
  /** Gets and renews the bearer token with these client credentials. */
  readonly oauth?: OAuthOptions | undefined;
  /** Sent to the origin of the URL or root, and to no other. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** The most requests at one time. Defaults to 4. */
  readonly concurrency?: number | undefined;
  /** How often a failed request is repeated. Defaults to 5. */
  readonly retries?: number | undefined;
  /** Seconds before the first repeat, doubled for each next one. Defaults to 0.5. */
  readonly retryDelay?: number | undefined;
  /** Seconds of silence after which a request has failed. Defaults to 60. */
  readonly timeout?: number | undefined;
  /** Connect over IPv4 only. */
  readonly ipv4?: boolean | undefined;
  /** Your own undici dispatcher, which is left open. */
  readonly dispatcher?: Dispatcher | undefined;
  /** Threads that encode Parquet. Defaults to the cores less one, at most 2; with 0 none. */
  readonly workers?: number | undefined;
}

export interface ReadOptions extends ServiceOptions {
  /** The columns to ask for, as `$select`. */
  readonly select?: readonly string[] | undefined;
  /** An OData expression, sent as `$filter`. */
  readonly filter?: string | undefined;
  /** The types of single columns, as `{ Price: 'decimal128(18,4)' }`. */
  readonly types?: Readonly<Record<string, string>> | undefined;
  /** Read all pages first, so that properties which `$metadata` lacks become columns. */
  readonly twoPass?: boolean | undefined;
  /** Whether the result is checked against the service's count and the filter. Defaults to true. */
  readonly checkCount?: boolean | undefined;
}

export interface EntitySetOptions extends ReadOptions {
  /** The whole schema, or its file. Properties that it lacks are left out. */
  readonly metadata?: MetadataLike | string | undefined;
  /** The columns that identify a row, instead of the declared key. `[]` means that there are none. */
  readonly key?: readonly string[] | undefined;
  /** Do not ask for `$metadata`, and find the types from the values. */
  readonly inferTypes?: boolean | undefined;
  /** Annotations that become columns, such as `OData.Community.Display.V1.FormattedValue`. */
  readonly annotations?: readonly string[] | undefined;
  /** Track changes: `true` gives all rows, and an earlier run's `deltaLink` the changes since. */
  readonly delta?: boolean | string | undefined;
  /** Send every link to the URL's origin, for a service that links to its address behind a proxy. */
  readonly keepOrigin?: boolean | undefined;
}

export interface OutputOptions {
  readonly out: string;
  /** Defaults to `snappy`. */
  readonly compression?: Compression | undefined;
}

export interface CbsOptions extends ServiceOptions {
  readonly odata?: CbsVersion | undefined;
  /** Replaces CBS's own root: a table's service is at `root/ID`. */
  readonly root?: string | undefined;
  /** Use dataderden.cbs.nl, which has only v3. */
  readonly thirdParty?: boolean | undefined;
}

export interface CbsTableOptions extends CbsOptions, ReadOptions {
  /** The codes to keep, by dimension. */
  readonly where?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Add `<Dimension>_label`, and in v4 `Measure_label` and `Measure_unit`. */
  readonly labels?: boolean | undefined;
  /** Add `_start`, `_end` and `_frequency` columns for each time dimension. */
  readonly periods?: boolean | undefined;
  /** Turn v4's row for each cell into a column for each measure. */
  readonly wide?: boolean | undefined;
  /** Take the padding off v3's text measures too, and not only off its keys. */
  readonly trimText?: boolean | undefined;
}

export const urlShape = z
  .string()
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an http(s) URL.');

const flag = z.boolean().optional();
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/);
const headerValue = z.string().regex(/^[\t\x20-\x7e\x80-\xff]*$/, 'must be one line of Latin-1.');
const isDispatcher = (value: unknown) => typeof (value as Dispatcher)?.stream === 'function';

const text = z.string().min(1);

const oauthShape = z.strictObject({
  tokenUrl: urlShape.refine(
    (url) => /^(https:|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$))/i.test(url),
    'must be https, as the client secret is sent there.',
  ),
  clientId: text,
  clientSecret: text.optional(),
  scope: text.optional(),
  resource: text.optional(),
  clientAuth: z.enum(['post', 'basic']).optional(),
});

const serviceShape = {
  ...runOptionsShape,
  token: callbackShape<TokenFunction>().optional(),
  oauth: oauthShape.optional(),
  headers: z.record(headerName, headerValue).optional(),
  concurrency: z.int().min(1).max(32).optional(),
  retries: z.int().min(0).max(100).optional(),
  retryDelay: z.number().min(0).max(600).optional(),
  timeout: z.number().min(0.001).max(86_400).optional(),
  ipv4: flag,
  dispatcher: z.custom<Dispatcher>(isDispatcher, 'must be an undici dispatcher.').optional(),
  workers: z.int().min(0).max(32).optional(),
};

const readShape = {
  ...serviceShape,
  select: z.array(z.string().min(1)).min(1).optional(),
  filter: z.string().min(1).optional(),
  types: z.record(z.string(), text).optional(),
  twoPass: flag,
  checkCount: flag,
};

export const entitySetShape = {
  ...readShape,
  metadata: z.union([text, metadataShape]).optional(),
  key: z.array(text).optional(),
  inferTypes: flag,
  annotations: z
    .array(z.string().regex(/^-?[\w.*#]+$/, 'must be the name of a term, which may end in *.'))
    .optional(),
  delta: z
    .union([z.boolean(), z.string().trim()])
    .refine(
      (delta) => typeof delta === 'boolean' || urlShape.safeParse(delta).success,
      'must be the link that an earlier run gave, or have no value for a first run.',
    )
    .optional(),
  keepOrigin: flag,
};

function adviseOnUrlAsOutput(): string {
  return forCaller({
    program: "must be a local path. For S3, pass a scan to s3-dataset's writeDataset.",
    command:
      'must be a local path. For S3, replace --out with: --arrow | s3-dataset write - s3://BUCKET/PREFIX/',
  });
}

export const outputShape = {
  out: text.refine((out) => !/^[a-z][\w+.-]+:\/\//i.test(out), { error: adviseOnUrlAsOutput }),
  compression: z.enum(COMPRESSIONS).optional(),
};

export const versionShape = z.enum(['v3', 'v4']);

export const cbsShape = {
  ...serviceShape,
  odata: versionShape.optional(),
  root: urlShape
    .refine((url) => !/[?#]/.test(url), 'must have no query, as /ID goes after it.')
    .optional(),
  thirdParty: flag,
};

export const cbsTableShape = {
  ...cbsShape,
  ...readShape,
  where: z.record(z.string(), z.array(z.string()).min(1)).optional(),
  labels: flag,
  periods: flag,
  wide: flag,
  trimText: flag,
};
