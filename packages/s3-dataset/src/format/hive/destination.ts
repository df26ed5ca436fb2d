import { isDeepStrictEqual } from 'node:util';
import { mapConcurrently, warn } from '@lakekit/metadata/internal/runtime';
import { ignoring, type PartitionValues } from '@lakekit/metadata/internal/storage';
import { parquetPool } from '../../codec/codec.ts';
import { encodeFile, type FileFormat, fileFormatOf } from '../../codec/file-format.ts';
import { DatasetError } from '../../errors.ts';
import { concurrencyOf } from '../../options.ts';
import type { Store, StoredObject } from '../../store/store.ts';
import { folderOfKey, PartitionNames } from '../partition-names.ts';
import type {
  AddedFile,
  Change,
  CopyOffer,
  DataFile,
  Destination,
  WriteRequest,
} from '../table.ts';
import { NO_COLUMNS, type TableSchema } from '../table-schema.ts';
import { chooseCopies } from './copies.ts';
import { type FileName, fileName, fingerprintOf } from './file-names.ts';
import { NewFolders, refuseBuckets } from './glue-layout.ts';
import { compareText, type HiveFile } from './hive-file.ts';
import { keyRangeOf } from './key-range.ts';
import { groupFiles, outdatedFiles, readSchema } from './schema.ts';
import { isExtension, shapeOf } from './shape.ts';
import { HiveSnapshot, isPlaceholder } from './snapshot.ts';
import { toStoredSchema, withRevision } from './stored-schema.ts';

/** Disks and MinIO allow a name of 255 bytes, and S3 a key of 1,024. */
const MAX_NAME_BYTES = 255;
const MAX_KEY_BYTES = 1024;

/** Stores the files of one write, or in a dry run only pretends to. */
export interface Uploader {
  readonly id: string;
  /** @param size Read once the body has ended. */
  upload(
    key: string,
    body: Uint8Array | AsyncIterable<Uint8Array>,
    size: { readonly bytes: number },
  ): Promise<void>;
  copy(from: Store, object: StoredObject, key: string): Promise<void>;
}

/** Names the files of one write, and puts each into the folder of its partition. */
export class HiveDestination implements Destination {
  readonly format: FileFormat;
  /** Set by `finish`. */
  removed: readonly HiveFile[] = [];
  /** The keys of empty files that an append's own files make needless. */
  obsolete: readonly string[] = [];
  readonly #uploader: Uploader;
  readonly #snapshot: HiveSnapshot;
  readonly #schema: TableSchema;
  readonly #request: WriteRequest;
  readonly #names: PartitionNames;
  /** A partition keeps the folder that it has, since a catalog knows only one for it. */
  readonly #neighbours: ReadonlyMap<string, HiveFile>;
  readonly #newFolders: NewFolders;
  readonly #fingerprint: string;
  readonly #added: AddedFile[] = [];
  #named = 0;
  #hasEncoded = false;

  constructor(
    uploader: Uploader,
    snapshot: HiveSnapshot,
    schema: TableSchema | undefined,
    request: WriteRequest,
  ) {
    this.#uploader = uploader;
    this.#snapshot = snapshot;
    this.#schema = schema ? withRevision(schema, snapshot.schema) : (snapshot.schema ?? NO_COLUMNS);
    this.#request = request;
    this.#names = new PartitionNames(this.#schema, snapshot.url);
    const { metadata } = this.#schema;
    const keepsFolders =
      request.operation !== 'overwrite' &&
      metadata.partitions.length > 0 &&
      isDeepStrictEqual(metadata.partitions, snapshot.schema?.metadata.partitions);
    this.#newFolders = new NewFolders(metadata, snapshot.all);
    this.#neighbours = this.#names.choose(keepsFolders ? snapshot.all : []);
    this.format = fileFormatOf(toStoredSchema(this.#schema), request.compression ?? 'snappy');
    this.#fingerprint = fingerprintOf(this.format.columns, this.format.stored);
  }

  async add(
    partition: PartitionValues,
    body: Uint8Array | AsyncIterable<Uint8Array>,
    size: { readonly rows: number; readonly bytes: number },
    isRewrite: boolean,
  ): Promise<void> {
    const facts = body instanceof Uint8Array && {
      rows: size.rows,
      range: await keyRangeOf(body, this.#schema.metadata),
    };
    const origin = isRewrite ? 'r' : 'e';
    const key = this.#nextKey(partition, { origin, fingerprint: this.#fingerprint, ...facts });
    await this.#uploader.upload(key, body, size);
    this.#hasEncoded = true;
    this.#added.push({ key, partition, bytes: size.bytes, rows: size.rows });
  }

  async copy({ source, files, whole, kept }: CopyOffer): Promise<ReadonlySet<DataFile>> {
    if (!(source instanceof HiveSnapshot)) return new Set();
    const request = this.#request;
    const copies = chooseCopies({
      groups: await groupFiles(source.dataset, files as HiveFile[]),
      sourcePartitions: source.schema?.metadata.partitions ?? [],
      isWhole: (file) => whole.has(file),
      kept: await groupFiles(this.#snapshot.dataset, kept as HiveFile[]),
      metadata: this.format.stored,
      options: request,
    });
    let done = 0;
    await mapConcurrently([...copies], concurrencyOf(request), async ([file, fingerprint]) => {
      request.signal?.throwIfAborted();
      const partition = this.#names.valuesOf(file);
      const { rows, range } = file.name ?? {};
      const key = this.#nextKey(partition, { rows, range, origin: 'c', fingerprint });
      await this.#uploader.copy(source.store, file, key);
      this.#added.push({ key, partition, bytes: file.bytes });
      request.onProgress?.({ phase: 'copying', done: ++done, total: copies.size, unit: 'files' });
    });
    return new Set(copies.keys());
  }

  async outdatedFiles(renamed?: ReadonlyMap<string, string>): Promise<readonly DataFile[]> {
    const { dataset, all, schema } = this.#snapshot;
    if (!schema) return all;
    if (!renamed?.size && isExtension(schema, this.#schema)) return [];
    const groups = await groupFiles(dataset, all);
    const [read, outdated] = [
      groups.flatMap(({ files }) => files),
      outdatedFiles(groups, schema, this.#schema, renamed),
    ].map((files) => new Set(files));
    // An archived file may have any column, so the change must fail rather than pass it over.
    return all.filter((file) => outdated?.has(file) || !read?.has(file));
  }

  async finish(removed: readonly DataFile[]): Promise<Change> {
    const gone = new Set(removed);
    const staying = this.#snapshot.all.filter((file) => !gone.has(file));
    const placeholders = staying.filter(isPlaceholder);
    const kept = staying.filter((file) => !isPlaceholder(file));
    const replaces = removed.length > 0;
    this.removed = [...(removed as HiveFile[]), ...(replaces ? placeholders : [])];
    if (this.#hasEncoded && !replaces) this.obsolete = placeholders.map(({ key }) => key);
    if (this.#added.length === 0) await this.#keepSchema(replaces ? kept : staying);
    const added = this.#added.toSorted((a, b) => compareText(a.key, b.key));
    this.#warnOfEmptyValue(added);
    return {
      added,
      removed,
      partitions: this.#names.describe(added),
      allPartitions: this.#names.describe([...kept, ...added]),
    };
  }

  /** The schema lives in footers. If the files that stay do not tell it, an empty one does. */
  async #keepSchema(kept: readonly HiveFile[]): Promise<void> {
    const { operation, readAs } = this.#request;
    if (operation === 'drop') return;
    const schemaOf = (files: readonly HiveFile[]) =>
      readSchema(this.#snapshot.dataset, files, {}).catch(ignoring('SCHEMA_MISMATCH'));
    // The types that a delete was given to read its filter are not the dataset's.
    const schema = readAs ? await schemaOf(this.#snapshot.all) : this.#schema;
    if (!schema || schema.metadata.columns.length === 0) return;
    if (kept.length > 0 && shapeOf(await schemaOf(kept)) === shapeOf(schema)) return;
    const format = fileFormatOf(toStoredSchema(schema), this.format.compression);
    const bytes = await encodeFile(parquetPool.startJob({ workers: 0 }), format, []);
    // With no partition left, it goes into that of null, which gives away no deleted value.
    const partition = kept[0] ? this.#names.valuesOf(kept[0]) : {};
    const fingerprint = fingerprintOf(format.columns, format.stored);
    const key = this.#nextKey(partition, { origin: 'z', fingerprint });
    const size = { bytes: bytes.length, rows: 0 };
    await this.#uploader.upload(key, bytes, size);
    if (schema.partitioning.length === 0) this.#added.push({ key, partition, ...size });
  }

  #warnOfEmptyValue(added: readonly AddedFile[]): void {
    const blank = added.find(({ key }) => key.includes('=/'));
    if (!blank) return;
    const message = `Spark cannot read a dataset with an empty partition value, as in ${this.#snapshot.url}${folderOfKey(blank.key)}.`;
    warn(this.#request, 'PARTITION_VALUE_EMPTY', `${message} Use null if Spark must.`);
  }

  /** A file with no rows is in nobody's way, wherever it lies. */
  #folderOf(partition: PartitionValues, hasRows: boolean): string {
    const { all, url } = this.#snapshot;
    const staying = this.#request.operation === 'overwrite' ? [] : all;
    if (hasRows && this.#named === 0) refuseBuckets(this.#schema.metadata, staying, url);
    const id = this.#names.idOfValues(partition);
    return (
      this.#neighbours.get(id)?.folder ?? (hasRows ? this.#newFolders.folderOf(partition) : id)
    );
  }

  #nextKey(partition: PartitionValues, parts: Omit<FileName, 'id'>): string {
    const folder = this.#folderOf(partition, parts.origin !== 'z');
    const name = { id: this.#uploader.id, ...parts };
    const compression = name.origin === 'c' ? 'none' : this.format.compression;
    const key = folder + fileName(name, this.#named++, compression);
    const isTooLong =
      Buffer.byteLength(this.#snapshot.url + key) > MAX_KEY_BYTES ||
      folder.split('/').some((segment) => Buffer.byteLength(segment) > MAX_NAME_BYTES);
    if (!isTooLong) return key;
    throw new DatasetError(
      'PARTITION_INVALID',
      `The folder ${folder.slice(0, 100)}... has a name of over ${MAX_NAME_BYTES} bytes, or a path of over ${MAX_KEY_BYTES}.`,
      'Partition by a column with shorter values.',
    );
  }
}
