import type { S3Client } from '@aws-sdk/client-s3';
import {
  checkOptions,
  clientShape,
  runOptionsShape,
  warn,
} from '@lakekit/metadata/internal/runtime';
import * as z from 'zod';
import { type ConnectOptions, connectShape, withSession } from '../connect/connect.ts';
import { locate, type PlaceOptions, placeShape } from '../model/locate.ts';
import { type ModelInput, toWarehouse } from '../model/read.ts';
import { locationOf } from '../model/sources.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { GivenRows } from '../read/given-rows.ts';
import { refuseOtherUrl } from '../sources/file-names.ts';
import { connectedTo } from './execute.ts';
import { type Input, openInput, requireLocation, type SourceInput } from './inputs.ts';
import { preloadReaders } from './land.ts';
import type { LoadReport } from './report.ts';
import { Load } from './run.ts';
import { withSourceSchemas } from './source-schemas.ts';

export interface LoadOptions extends ConnectOptions, Omit<PlaceOptions, 'sources'> {
  /** Where each source is, in place of the model's own location. */
  readonly sources?: Readonly<Record<string, SourceInput>> | undefined;
  /** Reads every file again and works out every row again. A changed model needs it. */
  readonly fullRefresh?: boolean | undefined;
  /** Does the whole load and rolls it back, to report what it would change. */
  readonly dryRun?: boolean | undefined;
  /** Lets a source become empty, or a table lose more than half of its rows. */
  readonly allowRemoval?: boolean | undefined;
  /** Loads a new file although it has just the rows of one that was forgotten. */
  readonly allowForgotten?: boolean | undefined;
  /** The role that Redshift reads S3 with. By default the saved one, or the warehouse's default. */
  readonly iamRole?: string | undefined;
  readonly s3Client?: S3Client | undefined;
}

export type ForgetOptions = Omit<LoadOptions, 'sources' | 'fullRefresh' | 'allowForgotten'> &
  Pick<PlaceOptions, 'sources'>;

const isInput = (value: unknown) =>
  typeof value === 'string' || (typeof value === 'object' && value !== null);

const optionsShape = z.strictObject({
  ...runOptionsShape,
  ...connectShape,
  ...placeShape,
  sources: z
    .record(z.string(), z.custom<SourceInput>(isInput, 'must be a location or rows.'))
    .default({}),
  fullRefresh: z.boolean().optional(),
  dryRun: z.boolean().default(false),
  allowRemoval: z.boolean().optional(),
  allowForgotten: z.boolean().optional(),
  iamRole: z.string().startsWith('arn:', "must be a role's ARN.").optional(),
  s3Client: clientShape<S3Client>().optional(),
});

const forgetShape = optionsShape
  .omit({ fullRefresh: true, allowForgotten: true })
  .extend({ sources: placeShape.sources });

/** Brings the warehouse up to date with its sources, in one transaction. */
export async function loadWarehouse(model: ModelInput, given?: LoadOptions): Promise<LoadReport> {
  const options = checkOptions(optionsShape, given, 'loadWarehouse');
  const warehouse = locate(await toWarehouse(model), options);
  const passed = new Map<string, GivenRows>();
  try {
    await takeSources(warehouse, options, passed);
    return await load(warehouse, passed, options);
  } finally {
    for (const rows of passed.values()) await rows.close();
  }
}

/**
 * Takes the rows of one loaded file out of a log, and works out again all that they touched. The
 * file is not read again unless it changes.
 *
 * @param file Its path or URL, or an ending that only one loaded file has.
 */
export async function forgetFile(
  model: ModelInput,
  file: string,
  given?: ForgetOptions,
): Promise<LoadReport> {
  const options = checkOptions(forgetShape, given, 'forgetFile');
  const warehouse = locate(await toWarehouse(model), options);
  return load(warehouse, new Map(), { ...options, allowRemoval: true, forget: file });
}

type Settings = LoadOptions & { readonly forget?: string };

/** Checks each location, and reads the rows that were passed to their end before the database is touched. */
async function takeSources(
  { definition }: Warehouse,
  options: Settings,
  passed: Map<string, GivenRows>,
): Promise<void> {
  const inputs = new Map(Object.entries(options.sources ?? {}));
  for (const [name, source] of Object.entries(definition.sources)) {
    const rows = inputs.get(name);
    if (typeof rows === 'object') {
      const { takeRows } = await import('../read/given-rows.ts');
      passed.set(name, await takeRows(rows, source.metadata, options.signal));
    } else refuseOtherUrl({ name }, requireLocation({ name, location: locationOf(source) }));
  }
}

async function load(
  declared: Warehouse,
  given: ReadonlyMap<string, GivenRows>,
  options: Settings,
): Promise<LoadReport> {
  const { db, dryRun = false } = options;
  const prefersStored = options.forget !== undefined;
  // An embedded database starts on a thread of its own, which leaves this one idle.
  if (typeof db === 'string' && !db.includes('://')) preloadReaders();
  return withSession({ model: declared.name, create: !prefersStored }, options, async (session) => {
    const connected = connectedTo(session, declared);
    const warehouse = await withSourceSchemas(declared, {
      ...options,
      connected,
      given,
      prefersStored,
    });
    for (const { code, message } of warehouse.warnings) warn(options, code, message);
    const inputs: Input[] = [];
    for (const source of warehouse.sources)
      inputs.push(await openInput(source, given.get(source.name), options));
    const counts = await new Load(connected, warehouse, inputs, options).run();
    return {
      model: warehouse.name,
      database: session.label,
      dialect: session.dialect,
      dryRun,
      ...counts,
    };
  });
}
