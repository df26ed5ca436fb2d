import { awsClientSettings, Metadata, type MetadataLike, type RunOptions } from '@lakekit/metadata';
import { checkOptions } from '@lakekit/metadata/internal/runtime';
import { connectToS3, isS3Url, type S3Sdk } from '@lakekit/metadata/internal/storage';
import type { z } from 'zod';
import { CatalogEntry, type Connection } from './catalog/catalog.ts';
import { refuseIcebergLocation, type S3Access } from './catalog/folders.ts';
import { type Definition, defineTable } from './convert/definition.ts';
import { createWarn, warningTarget } from './convert/options.ts';
import { tableInputOf } from './plan/merge.ts';
import { placePartitions } from './plan/partitions.ts';
import { assertPlainTable } from './plan/protected-tables.ts';
import { tableToMetadata } from './pull/to-metadata.ts';
import { type Deployment, deployTable, isNew } from './run/deploy.ts';
import { warnOfDeployment } from './run/deploy-warnings.ts';
import {
  type DeployOptions,
  deployOptionsShape,
  type GlueTableOptions,
  type PullOptions,
  pullOptionsShape,
  type SyncOptions,
  syncOptionsShape,
  tableOptionsShape,
} from './run/options.ts';
import { prefetchRegistered } from './run/registered-partitions.ts';
import { type SyncReport, syncPartitions } from './run/sync.ts';

const ICEBERG_FORMATS = ['parquet', 'orc'];

export interface DeployReport extends Omit<Deployment, 'table'> {
  readonly database: string;
  readonly table: string;
  readonly dryRun: boolean;
  /** Present when `partitions`, `runMsckRepair` or `prune` was given. */
  readonly sync?: SyncReport;
}

/** Deploys schemas to the Glue Data Catalog, reads them back and registers partitions. */
export class GlueTable {
  readonly #settings: z.output<typeof tableOptionsShape>;
  #glue: Connection['client'] | undefined;

  constructor(options?: GlueTableOptions) {
    this.#settings = checkOptions(tableOptionsShape, options, 'GlueTable');
    this.#glue = this.#settings.client;
  }

  /** Leaves the table as the schema says. `schema` may be the path of a JSON or YAML file. */
  async generateFromMeta(
    schema: MetadataLike | string,
    options?: DeployOptions,
  ): Promise<DeployReport> {
    const call = checkOptions(deployOptionsShape, options, 'generateFromMeta');
    const warn = createWarn(this.#settings, call);
    const metadata = await Metadata.load(schema, warningTarget(this.#settings, call));
    const definition = defineTable(metadata, { ...this.#settings, ...call }, warn);
    const { DatabaseName, TableInput } = definition.input;
    // A partition that Glue cannot hold is refused before the table is touched.
    placePartitions(call.partitions ?? [], TableInput, call.emptyAsNull);
    const entry = await this.#open(DatabaseName, TableInput.Name, call);
    const ifExists = call.ifExists ?? this.#settings.ifExists ?? 'update';
    const allowMove = call.allowMove || Boolean(call.tableLocation);
    const checkLocation = () => this.#checkLocation(definition, call);
    const deployment = await deployTable({
      ...call,
      entry,
      definition,
      ifExists,
      allowMove,
      checkLocation,
    });
    const { table, ...outcome } = deployment;
    const { DatabaseName: database, TableName: name } = entry.names;
    const report = { database, table: name, dryRun: call.dryRun, ...outcome };
    const syncs = call.partitions !== undefined || call.runMsckRepair || call.prune;
    warnOfDeployment(entry.label, deployment, { dryRun: call.dryRun, syncs }, warn);
    if (!syncs || outcome.action === 'refused') return report;
    const registered = isNew(deployment) ? [] : undefined;
    const connectS3 = () => this.#connectS3(call);
    return {
      ...report,
      sync: await syncPartitions({ ...call, entry, table, registered, connectS3, warn }),
    };
  }

  /** The schema of a table in the catalog. Deploying it as it is changes nothing. */
  async generateToMeta(options: PullOptions): Promise<Metadata> {
    const call = checkOptions(pullOptionsShape, options, 'generateToMeta');
    const entry = await this.#open(call.database, call.table, call);
    const request = {
      database: entry.names.DatabaseName,
      properties: call.glueTableProperties ?? undefined,
      withPrimaryKey: call.updatePrimaryKey || call.getPrimaryKey,
    };
    const table = tableInputOf(await entry.requireTable());
    return tableToMetadata(table, request, createWarn(this.#settings, call));
  }

  /** Registers the given partitions, or those that are found under the table's location. */
  async syncPartitions(options: SyncOptions): Promise<SyncReport> {
    const call = checkOptions(syncOptionsShape, options, 'syncPartitions');
    const entry = await this.#open(call.database, call.table, call);
    const prefetched = prefetchRegistered(entry, call);
    const table = await entry.requireTable().finally(() => prefetched);
    assertPlainTable(table, entry.label);
    return syncPartitions({
      ...call,
      entry,
      table: tableInputOf(table),
      registered: (await prefetched)?.(tableInputOf(table)),
      connectS3: () => this.#connectS3(call),
      warn: createWarn(this.#settings, call),
    });
  }

  async #open(
    database: string,
    table: string,
    { signal, onProgress }: RunOptions,
  ): Promise<CatalogEntry> {
    const sdk = await import('@aws-sdk/client-glue');
    const { region, catalogId, concurrency } = this.#settings;
    // Not the settings' `maxAttempts`, which `CatalogEntry` would multiply by its own.
    this.#glue ??= new sdk.GlueClient({
      requestHandler: awsClientSettings().requestHandler,
      ...(region && { region }),
    });
    const connection = { sdk, client: this.#glue, catalogId, concurrency, signal, onProgress };
    return new CatalogEntry(connection, database, table);
  }

  async #checkLocation({ format, input }: Definition, { signal }: RunOptions): Promise<void> {
    const location = input.TableInput.StorageDescriptor?.Location ?? '';
    if (!isS3Url(location) || !ICEBERG_FORMATS.includes(format)) return;
    // Beside the caller's own Glue client, an S3 client of ours may speak to another account or a
    // service that the caller never meant to reach.
    const onlyInside = Boolean(this.#settings.client && !this.#settings.s3Client);
    const connect = (limit: AbortSignal) => this.#connectS3({ signal: limit });
    await refuseIcebergLocation(location, connect, { onlyInside, signal });
  }

  async #connectS3({ signal, onProgress }: RunOptions): Promise<S3Access> {
    const { region, s3Client: client } = this.#settings;
    const s3: S3Sdk = await import('@aws-sdk/client-s3');
    return { ...connectToS3(s3, { client, region, signal }), onProgress };
  }
}
