import type { Metadata } from '@lakekit/metadata';
import { awaitedLater } from '@lakekit/metadata/internal/runtime';
import { type PartitionValues, partitionFolder } from '@lakekit/metadata/internal/storage';
import { type ParquetFooter, readFooter } from '@lakekit/metadata/parquet';
import type { RecordBatch } from 'apache-arrow';
import type { FileFormat } from '../../codec/file-format.ts';
import type { FileOptions } from '../../options.ts';
import { newWriteId } from '../../store/file-names.ts';
import type { Store } from '../../store/store.ts';
import { PartitionNames } from '../partition-names.ts';
import type { AddedFile, Change, DataFile, Destination, Plan } from '../table.ts';
import { NO_COLUMNS, type TableSchema } from '../table-schema.ts';
import { metricsOf } from './bounds.ts';
import { DATA_FOLDER } from './catalog/catalog.ts';
import { type Definition, definitionOf, planDefinition, withDefinition } from './definition.ts';
import { checkRequiredFields } from './required-fields.ts';
import type { IcebergFile, IcebergSnapshot } from './snapshot.ts';
import { CONTENT, type ContentFile } from './spec/manifest.ts';
import { partitionValue, type TypedSpec, typedSpec } from './spec/partition-spec.ts';
import { allFields, type Schema } from './spec/schema.ts';
import { schemaOf } from './spec/table-metadata.ts';

/** Disks and MinIO allow a name of 255 bytes. Folders only help people, so long ones are left out. */
const MAX_FOLDER_BYTES = 250;
/** The Parquet reader fetches this much of a file's end to find its footer. */
const TAIL_BYTES = 64 * 1024;

type Body = Uint8Array | AsyncIterable<Uint8Array>;

/** Stores the data files of one write, and describes them for a manifest. */
export class IcebergDestination implements Destination {
  readonly format: FileFormat;
  /** The table's definition after the write. */
  readonly definition: Definition;
  readonly added: ContentFile[] = [];
  /** Set by `finish`. */
  removed: readonly IcebergFile[] = [];
  /** The upload that `add` has not waited for. The commit must. */
  uploading: Promise<unknown> = Promise.resolve();
  /** Every key that an upload was started for. */
  readonly #uploads: string[] = [];
  readonly #id = newWriteId();
  readonly #snapshot: IcebergSnapshot;
  readonly #store: Store | undefined;
  readonly #folder: string;
  readonly #schema: TableSchema;
  readonly #spec: TypedSpec;
  readonly #outdatesFiles: boolean;
  readonly #files: AddedFile[] = [];

  /** @param store Absent in a dry run. */
  constructor(
    snapshot: IcebergSnapshot,
    plan: Pick<Plan<unknown>, 'schema' | 'renamed'>,
    request: FileOptions,
    store?: Store,
    folder = DATA_FOLDER,
  ) {
    const { table } = snapshot.manifests.state;
    const hasColumns = plan.schema?.metadata.columns.length;
    const planned = hasColumns ? planDefinition(table, plan.schema, plan.renamed) : undefined;
    this.definition = planned?.definition ?? definitionOf(table);
    this.#outdatesFiles = planned?.outdatesFiles ?? false;
    this.#snapshot = snapshot;
    this.#store = store;
    this.#folder = folder;
    this.#schema = plan.schema ?? snapshot.schema ?? NO_COLUMNS;
    const after = withDefinition(table, this.definition);
    this.#spec = typedSpec(after, after['default-spec-id'], schemaOf(after));
    const columns = withUuidMarks(this.#schema.metadata.with({ partitions: [] }), schemaOf(after));
    const fieldIds = allFields(schemaOf(after)).map(({ id }) => id);
    const compression = request.compression ?? 'snappy';
    const check = (batch: RecordBatch) => checkRequiredFields(batch, this.definition.fields);
    this.format = { stored: columns, columns, compression, fieldIds, check };
  }

  async add(partition: PartitionValues, body: Body, size: { rows: number; bytes: number }) {
    const number = String(this.#uploads.length).padStart(6, '0');
    const key = `${this.#folder}${this.#folderOf(partition)}part-${this.#id}-${number}.parquet`;
    const tail = new Tail();
    const watched = body instanceof Uint8Array ? tail.keep(body) : tail.watch(body);
    await this.#upload(key, watched);
    const footer = await tail.footer(key, size.bytes);
    const file = { key, partition, bytes: size.bytes, rows: size.rows };
    this.adopt(file, footer);
    this.#files.push(file);
  }

  /** Deletes the files that it has stored. */
  async discard(): Promise<void> {
    await this.uploading.catch(() => {});
    await this.#store?.delete(this.#uploads);
  }

  /** Adds a file that lies in the table's folder already. */
  adopt(file: Omit<AddedFile, 'rows'>, footer: ParquetFooter): void {
    const { table, files } = this.#snapshot.manifests.state;
    const texts = this.#schema.partitioning.map(({ name }) => file.partition[name] ?? null);
    const values = this.#spec.fields.map((field) =>
      field.transform ? partitionValue(texts.shift() ?? null, field) : null,
    );
    this.added.push({
      content: CONTENT.data,
      file_path: files.pathOf(file.key),
      file_format: 'PARQUET',
      partition: values,
      record_count: footer.rows,
      file_size_in_bytes: file.bytes,
      ...metricsOf(footer, this.definition.fields, table.properties),
    });
  }

  /** The files of another table have no ids for our columns, or other ones. */
  async copy(): Promise<ReadonlySet<DataFile>> {
    return new Set();
  }

  async outdatedFiles(): Promise<readonly DataFile[]> {
    return this.#outdatesFiles ? this.#snapshot.files() : [];
  }

  async finish(removed: readonly DataFile[]): Promise<Change> {
    this.removed = removed as readonly IcebergFile[];
    const added = this.#files.toSorted((a, b) => (a.key < b.key ? -1 : 1));
    const partitions = new PartitionNames(this.#schema, this.#snapshot.url).describe(added);
    // A catalog holds no partitions of an Iceberg table, so no append reads every manifest for them.
    return { added, removed, partitions, allPartitions: [] };
  }

  /** A small write has one file, which is then stored side by side with the manifests. */
  async #upload(key: string, body: Body): Promise<void> {
    this.#uploads.push(key);
    const isWhole = body instanceof Uint8Array;
    if (!this.#store) {
      if (!isWhole) for await (const _chunk of body);
      return;
    }
    const upload = this.#store.upload(key, body);
    if (isWhole && this.#uploads.length === 1) this.uploading = awaitedLater(upload);
    else await upload;
  }

  #folderOf(partition: PartitionValues): string {
    const names = this.#schema.partitioning.map(({ name }) => name);
    const folder = partitionFolder(names, partition);
    return Buffer.byteLength(folder) > MAX_FOLDER_BYTES ? '' : folder;
  }
}

/** Keeps the end of a file as it is uploaded. Its last chunk holds the whole footer. */
class Tail {
  #earlier: Uint8Array = new Uint8Array();
  #last: Uint8Array = new Uint8Array();

  keep(chunk: Uint8Array): Uint8Array {
    const joined = Buffer.concat([this.#earlier, this.#last.subarray(-TAIL_BYTES)]);
    this.#earlier = joined.subarray(-TAIL_BYTES);
    this.#last = chunk;
    return chunk;
  }

  async *watch(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) yield this.keep(chunk);
  }

  footer(name: string, size: number): Promise<ParquetFooter> {
    const bytes =
      this.#earlier.length > 0 ? Buffer.concat([this.#earlier, this.#last]) : this.#last;
    const first = size - bytes.length;
    const read = async (start: number, end: number) => bytes.subarray(start - first, end - first);
    return readFooter({ name, size, read });
  }
}

/** Another engine's `uuid` is `binary(16)` here, and its files must still call it a UUID. */
function withUuidMarks(columns: Metadata, { fields }: Schema): Metadata {
  return columns.mapColumns(({ name }) => {
    const own = fields.filter((field) => field.name === name);
    const types = allFields({ type: 'struct', fields: own }).map(({ type }) => type);
    return types.includes('uuid') && !types.includes('fixed[16]') ? { parquet_type: 'UUID' } : {};
  });
}
