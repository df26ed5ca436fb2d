import { Readable } from 'node:stream';
import type { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { chunksOf, mapConcurrently } from '@lakekit/metadata/internal/runtime';
import {
  refuseArchived,
  S3Reader,
  statusOf,
  waitBeforeRetry,
} from '@lakekit/metadata/internal/storage';
import { DatasetError, datasetChanged } from '../errors.ts';
import type { WritingConnection } from './s3-connection.ts';
import { copyObject, type MetadataBearer } from './s3-copy.ts';
import {
  type Outcome,
  parseOutcome,
  relay,
  type Store,
  type StoredObject,
  type Transfer,
} from './store.ts';

const ATTEMPTS = 6;
const MAX_DELETE_KEYS = 1000;
/** With S3's 10,000 parts, a file can reach 80 GB. */
const PART_BYTES = 8 * 1024 * 1024;
/** With fewer, the encoder would wait while its last parts are sent. */
const PARALLEL_PARTS = 8;
const VALUE_FIELD = 'lakekit';
const EMPTY = new Uint8Array(0);

/** An error that the SDK's retry strategy knows nothing of, and so lets through. */
class DoubtfulReply extends Error {}

/** The buckets that are known to honour `If-None-Match`, by the client that reaches them. */
const checkedBuckets = new WeakMap<object, Set<string>>();

function transferOf(reply: MetadataBearer): Transfer {
  return { mayLandAgain: (reply.$metadata?.attempts ?? 1) > 1 };
}

export class S3Store extends S3Reader implements Store {
  readonly #s3: WritingConnection;

  constructor(s3: WritingConnection, url: string) {
    super(s3, url);
    this.#s3 = s3;
  }

  get #client(): S3Client {
    return this.#s3.clientFor(this.bucket);
  }

  // An upload is never cancelled: it could land after the clean-up that was to remove it.
  async upload(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<Transfer> {
    const { sdk, dataSettings } = this.#s3;
    const client = this.#client;
    const params = { ...this.address(key), ...dataSettings };
    if (body instanceof Uint8Array && body.length <= PART_BYTES) {
      return transferOf(await client.send(new sdk.PutObjectCommand({ ...params, Body: body })));
    }
    const Body = body instanceof Uint8Array ? body : Readable.from(body, { objectMode: false });
    const parts = { partSize: PART_BYTES, queueSize: PARALLEL_PARTS };
    const upload = new sdk.Upload({ client, params: { ...params, Body }, ...parts });
    return transferOf(await upload.done());
  }

  create(key: string, bytes: Uint8Array): Promise<boolean> {
    return this.#create(key, bytes, false);
  }

  async #create(key: string, Body: Uint8Array, expectsRefusal: boolean): Promise<boolean> {
    const { sdk, markerSettings } = this.#s3;
    const params = { ...this.address(key), ...markerSettings, Body, IfNoneMatch: '*' };
    for (let attempt = 1; ; attempt++) {
      try {
        const command = new sdk.PutObjectCommand(params);
        await this.#client.send(expectsRefusal ? closingConnection(command) : command);
        return true;
      } catch (error) {
        if (statusOf(error) === 412) return false;
        // 409 means that a rival's request for the key is under way, and that may yet fail.
        if (statusOf(error) !== 409 || attempt === ATTEMPTS) throw error;
      }
      await waitBeforeRetry(attempt);
    }
  }

  async copy(from: Store, object: StoredObject, key: string): Promise<Transfer> {
    if (!(from instanceof S3Store)) return relay(from, object, this, key);
    try {
      const source = { ...from.address(object.key), object };
      return transferOf(await copyObject(this.#s3, source, this.address(key)));
    } catch (error) {
      refuseArchived(error, from.url + object.key);
      if ((error as Error).name !== 'NoSuchKey' && statusOf(error) !== 412) throw error;
      throw datasetChanged(from.url + object.key, 'was deleted or replaced before it was copied');
    }
  }

  async delete(keys: readonly string[]): Promise<void> {
    const fullKeys = keys.map((key) => this.prefix + key);
    await mapConcurrently(chunksOf(fullKeys, MAX_DELETE_KEYS), 4, (all) => this.#deleteAll(all));
  }

  async putMarker(key: string): Promise<void> {
    await this.#client.send(this.#markerCommand(key));
  }

  putMarkerOnce(key: string): Promise<boolean> {
    return this.#sendOnce(this.#markerCommand(key));
  }

  async #sendOnce(command: PutObjectCommand): Promise<boolean> {
    // This runs inside the SDK's retry loop, also that of a caller's own client.
    command.middlewareStack.add(
      (next) => (request) =>
        next(request).catch((error) => {
          const status = statusOf(error) ?? 0;
          throw status >= 300 && status < 500 ? error : new DoubtfulReply();
        }),
      { step: 'finalizeRequest', priority: 'low' },
    );
    try {
      await this.#client.send(command);
      return true;
    } catch (error) {
      if (error instanceof DoubtfulReply) return false;
      throw error;
    }
  }

  putOutcome(key: string, outcome: Outcome): Promise<boolean> {
    const settings = { IfNoneMatch: '*', Metadata: { [VALUE_FIELD]: outcome } };
    return this.#client.send(this.#markerCommand(key, settings)).then(
      () => true,
      (error) => {
        if (statusOf(error) !== 412 && statusOf(error) !== 409) throw error;
        return false;
      },
    );
  }

  async getOutcome(key: string): Promise<Outcome | 'unknown' | undefined> {
    const head = await this.head(key);
    return head && parseOutcome(head.Metadata?.[VALUE_FIELD]);
  }

  async requireConditionalPuts(key: string): Promise<void> {
    const checked = checkedBuckets.get(this.#client) ?? new Set();
    checkedBuckets.set(this.#client, checked);
    // The second put should be refused. A third allows for a job that has removed the first.
    for (let puts = 0; !checked.has(this.bucket); puts++) {
      if (puts === 3) throw ignoresConditions(this.url);
      const isCreated = await this.#create(key, EMPTY, puts > 0).catch((error) => {
        throw statusOf(error) === 501 ? ignoresConditions(this.url) : error;
      });
      if (!isCreated) checked.add(this.bucket);
    }
  }

  #markerCommand(key: string, settings: object = {}) {
    const { sdk, markerSettings } = this.#s3;
    const params = { ...this.address(key), ...markerSettings, ...settings };
    return new sdk.PutObjectCommand({ ...params, Body: EMPTY });
  }

  // A reply of 200 can still list keys that were not deleted, and the SDK does not retry those.
  async #deleteAll(fullKeys: readonly string[]): Promise<void> {
    const { sdk } = this.#s3;
    let Objects = fullKeys.map((Key) => ({ Key }));
    for (let attempt = 1; ; attempt++) {
      const params = { Bucket: this.bucket, Delete: { Objects, Quiet: true } };
      const { Errors = [] } = await this.#client.send(new sdk.DeleteObjectsCommand(params));
      const failures = Errors.filter(({ Code }) => Code !== 'NoSuchKey');
      const denied = failures.find(({ Code }) => Code === 'AccessDenied');
      const failure = denied ?? failures[0];
      if (!failure) return;
      if (denied || attempt === ATTEMPTS) {
        const url = `s3://${this.bucket}/${failure.Key}`;
        throw new DatasetError(
          denied ? 'ACCESS_DENIED' : 'STORE_FAILED',
          `S3 did not delete ${failures.length} of the objects, such as ${url} (${failure.Code}).`,
          denied ? 'Grant s3:DeleteObject.' : 'Try again.',
          { details: { url } },
        );
      }
      Objects = failures.map(({ Key = '' }) => ({ Key }));
      await waitBeforeRetry(attempt);
    }
  }
}

/** After it has refused a put, MinIO resets the connection under whatever request comes next. */
function closingConnection(command: PutObjectCommand): PutObjectCommand {
  command.middlewareStack.add(
    (next) => (call) => {
      (call.request as { headers: Record<string, string> }).headers.connection = 'close';
      return next(call);
    },
    { step: 'build' },
  );
  return command;
}

function ignoresConditions(url: string): DatasetError {
  return new DatasetError(
    'STORE_UNSUPPORTED',
    `The store at ${url} does not honour If-None-Match on a PUT, without which a commit is not safe.`,
    'Nothing was written. Use a store that does, such as S3 or MinIO.',
    { details: { url } },
  );
}
