import { Metadata } from '@lakekit/metadata';
import { readProjectedFooter, type WantedField } from '@lakekit/metadata/internal/parquet';
import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import { isNested, sameType } from '@lakekit/metadata/internal/schema';
import { type PartitionValues, writeIdOfFile } from '@lakekit/metadata/internal/storage';
import type { Predicate } from '../../filter/predicate.ts';
import { concurrencyOf } from '../../options.ts';
import type { Store } from '../../store/store.ts';
import { Footers, listsCategories } from '../footers.ts';
import type { DataFile, OpenedDataFile, ReadRequest, Snapshot } from '../table.ts';
import type { PartitionField, TableSchema } from '../table-schema.ts';
import { statisticsOf } from './bounds.ts';
import type { TableState } from './catalog/catalog.ts';
import { plainUrl } from './catalog/table-files.ts';
import { definitionOf, specIdOf } from './definition.ts';
import { DeletedRows, deleteFinder, refuseUnreadable } from './deletes.ts';
import { type ListedFile, Manifests, partitionIdOf } from './manifests.ts';
import { PartitionPruner } from './pruning.ts';
import { CONTENT } from './spec/manifest.ts';
import { NAME_MAPPING, wantedFields } from './spec/name-mapping.ts';
import { partitionText, type TypedSpec } from './spec/partition-spec.ts';
import { toDataType } from './spec/schema.ts';
import {
  currentSnapshot,
  fromLong,
  type Snapshot as StoredSnapshot,
  schemaOf,
  versionOf,
} from './spec/table-metadata.ts';
import { partitionFieldOf, partitionFieldsOf, tableSchemaFrom } from './table-schema.ts';

export interface IcebergFile extends DataFile {
  readonly listed: ListedFile;
  /** The delete files that may apply to it. */
  readonly deletes: readonly ListedFile[];
}

type Placement = Pick<DataFile, 'partition' | 'partitioning'>;

export class IcebergSnapshot implements Snapshot {
  readonly url: string;
  readonly store: Store;
  readonly version: string;
  readonly schema: TableSchema | undefined;
  readonly pendingWrites = [];
  readonly manifests: Manifests;
  /** Undefined for a table that has never had rows. */
  readonly stored: StoredSnapshot | undefined;
  /** The hints of each call of `files`, which tell what a write has looked at. */
  readonly reads: (readonly Predicate[])[] = [];
  readonly #spec: TypedSpec;
  readonly #wanted: readonly WantedField[];
  readonly #deletedRows: DeletedRows;
  readonly #footers = new Map<Store, Footers>();
  readonly #files = new Map<string, IcebergFile>();
  readonly #placements = new Map<string, Placement>();
  #appends: ReadonlySet<bigint> | undefined;

  /** @param past An earlier snapshot, which is read with the schema of its time. */
  constructor(state: TableState, request: ReadRequest, past?: StoredSnapshot) {
    const { table, files } = state;
    const schema = schemaOf(table, past?.['schema-id']);
    this.store = files.store;
    this.url = files.store.url;
    this.stored = past ?? currentSnapshot(table);
    this.version = versionOf(this.stored);
    this.manifests = new Manifests(state, schema);
    this.#spec = this.manifests.spec(specIdOf(table, past));
    const own = tableSchemaFrom(schema, this.#spec, definitionOf(table, past).notes, this.url);
    this.schema = own && asRequested(own, request);
    this.#wanted = wantedFields(schema, JSON.parse(table.properties[NAME_MAPPING] ?? '[]'));
    this.#deletedRows = new DeletedRows(files);
  }

  files(hints: readonly Predicate[] = []): Promise<readonly IcebergFile[]> {
    this.reads.push(hints);
    return this.#filesFor(hints);
  }

  /** Only a table with a name mapping has taken in files that were not written for it. */
  async filesWithCategories(): Promise<readonly DataFile[]> {
    const { table, files } = this.manifests.state;
    if (!table.properties[NAME_MAPPING]) return [];
    const foreign = (await this.#filesFor([])).filter(({ key }) => !writeIdOfFile(key));
    const verdicts = await mapConcurrently(foreign, concurrencyOf(files.options), async (file) => {
      const { store, key } = await files.locate(file.listed.data_file.file_path);
      return listsCategories(new Footers(store), { ...file, key });
    });
    return foreign.filter((_, at) => verdicts[at]);
  }

  async #filesFor(hints: readonly Predicate[]): Promise<readonly IcebergFile[]> {
    const pruner = new PartitionPruner(this.manifests, hints);
    const list = await this.manifests.listOf(this.stored);
    const all = await this.manifests.filesIn(list.filter((each) => pruner.keepsManifest(each)));
    const kept = all.filter((file) => pruner.keepsFile(file));
    for (const file of kept) refuseUnreadable(file.data_file, this.url);
    const isData = (file: ListedFile) => file.data_file.content === CONTENT.data;
    const deletesOf = deleteFinder(kept.filter((file) => !isData(file)));
    const describe = (listed: ListedFile) => {
      const path = listed.data_file.file_path;
      const file = this.#files.get(path) ?? this.describe(listed, deletesOf(listed));
      this.#files.set(path, file);
      return file;
    };
    return kept.filter(isData).sort(byAge).map(describe);
  }

  async open(file: DataFile, wantsAll: boolean): Promise<OpenedDataFile> {
    const { listed, deletes } = file as IcebergFile;
    const path = listed.data_file.file_path;
    const { store, key } = await this.manifests.state.files.locate(path);
    const [{ file: content, footer }, deletedRows] = await Promise.all([
      this.#footersOf(store).open({ ...file, key }, wantsAll),
      this.#deletedRows.of(path, deletes),
    ]);
    const nameInFile = (column: string) => footer.metadata.getColumn(column)?.name;
    return { file: content, footer, deletedRows, nameInFile };
  }

  /** The same snapshot with no other data files than these. */
  confinedTo(files: readonly ListedFile[]): Snapshot {
    const paths = new Set(files.map((file) => file.data_file.file_path));
    const isAmong = ({ listed }: IcebergFile) => paths.has(listed.data_file.file_path);
    return {
      ...this,
      files: async (hints) => (await this.files(hints)).filter(isAmong),
      open: (file, wantsAll) => this.open(file, wantsAll),
    };
  }

  describe(listed: ListedFile, deletes: readonly ListedFile[] = []): IcebergFile {
    const { file_path: path, file_size_in_bytes: bytes, record_count: rows } = listed.data_file;
    return {
      key: this.manifests.state.files.keyOf(path) ?? plainUrl(path),
      bytes,
      modifiedAt: 0,
      tag: '',
      ...this.#placementOf(listed),
      rows: deletes.length === 0 ? rows : undefined,
      writeId: this.#appendIds().has(listed.snapshot_id) ? String(listed.snapshot_id) : undefined,
      hasDeletes: deletes.length > 0,
      statistics: (column) => this.#statistics(listed, column),
      listed,
      deletes,
    };
  }

  #footersOf(store: Store): Footers {
    const footers =
      this.#footers.get(store) ??
      new Footers(store, (file) => readProjectedFooter(file, this.#wanted));
    this.#footers.set(store, footers);
    return footers;
  }

  /** The snapshots that removed no file, and so carried no earlier rows into theirs. */
  #appendIds(): ReadonlySet<bigint> {
    const { snapshots } = this.manifests.state.table;
    const isAppend = ({ summary }: StoredSnapshot) => summary?.operation === 'append';
    this.#appends ??= new Set(snapshots.filter(isAppend).map((s) => fromLong(s['snapshot-id'])));
    return this.#appends;
  }

  #statistics({ data_file: file }: ListedFile, column: string) {
    const field = this.manifests.schema.fields.find(({ name }) => name === column);
    const readAs = this.schema?.metadata.getColumn(column)?.dataType;
    if (!field || !readAs || isNested(readAs)) return undefined;
    // A column that is read as another type may have another order.
    const type = toDataType(field.type, this.url);
    return sameType(type, readAs) ? statisticsOf(file, field.id, type) : undefined;
  }

  #placementOf(listed: ListedFile): Placement {
    const id = partitionIdOf(listed);
    const known = this.#placements.get(id);
    if (known) return known;
    const { schema } = this.manifests;
    const spec = this.manifests.spec(listed.manifest.partition_spec_id);
    const entries = spec.fields.flatMap((field, slot) => {
      const name = partitionFieldOf(field, schema)?.name;
      const text = partitionText(listed.data_file.partition[slot] ?? null, field);
      return name === undefined ? [] : [[name, text]];
    });
    const partition: PartitionValues = Object.fromEntries(entries);
    const fields = partitionFieldsOf(spec, schema);
    const isCurrent = isSamePartitioning(fields, partitionFieldsOf(this.#spec, schema));
    const placement = isCurrent ? { partition } : { partition, partitioning: fields };
    this.#placements.set(id, placement);
    return placement;
  }
}

function isSamePartitioning(a: readonly PartitionField[], b: readonly PartitionField[]): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function byAge(a: ListedFile, b: ListedFile): number {
  const isBefore = a.data_file.file_path < b.data_file.file_path;
  return a.sequence_number - b.sequence_number || (isBefore ? -1 : 1);
}

/** The schema with the columns and types in which the caller wants to see the table. */
function asRequested(schema: TableSchema, request: ReadRequest): TableSchema {
  const { types = {} } = request;
  if (!request.metadata && Object.keys(types).length === 0) return schema;
  const own = schema.metadata;
  const given = request.metadata ? Metadata.from(request.metadata) : own;
  const lacking = own.toDict().columns.filter(({ name }) => !given.getColumn(name));
  const added = lacking.filter(({ name }) => own.partitions.includes(name));
  const columns = [...given.toDict().columns, ...added];
  const whole = given.with({ columns, partitions: own.partitions, file_format: own.fileFormat });
  // A schema may add columns or leave some out, but both at once is how a wrong name looks.
  const misnamed = lacking.length > added.length ? given.columnNames : [];
  for (const name of misnamed) own.requireColumn(name);
  for (const name of request.needsEveryColumn ? own.columnNames : []) whole.requireColumn(name);
  for (const name of Object.keys(types)) whole.requireColumn(name);
  const typeOf = (name: string) => (Object.hasOwn(types, name) ? { type: types[name] } : {});
  return { ...schema, metadata: whole.mapColumns(({ name }) => typeOf(name)) };
}
