import {
  action,
  type CommandContext,
  commaList,
  createProgram,
  formatCount,
  readArrowStdin,
  runProgram,
  wholeNumber,
  withExamples,
} from '@lakekit/metadata/internal/cli';
import type { DeleteRowsOptions, ReadOptions, RestoreOptions, WriteOptions } from '../options.ts';
import {
  describeChange,
  describeDataset,
  describeDelete,
  describeDeleted,
  describeRecovery,
} from './describe.ts';
import { describeExpiry, describeHistory, describeRestore } from './describe-history.ts';
import * as flags from './flags.ts';
import { type OutputFlags, outputFlags, printRows, rowLimit } from './output.ts';
import { defineQuery, engineFlags } from './query.ts';

/** The library's options, but that `--metadata` names a file. */
type Flags<Options> = Omit<Options, 'metadata'> & { readonly metadata?: string };

type ReadFlags = Flags<ReadOptions> & OutputFlags;

/** `--no-order-by` and `--no-deleted-when` give false, where the library takes null. */
interface WriteFlags extends Omit<Flags<WriteOptions>, 'orderBy' | 'deletedWhen'> {
  readonly orderBy?: string | false;
  readonly deletedWhen?: string | false;
}

const library = () => import('../index.ts');

async function optionsFrom<Given extends { readonly metadata?: string }>(
  { run }: CommandContext,
  { metadata, ...rest }: Given,
) {
  if (metadata === undefined) return { ...rest, ...run };
  const { Metadata } = await import('@lakekit/metadata');
  return {
    ...rest,
    ...run,
    metadata: await Metadata.fromFile(metadata, { onWarning: run.onWarning }),
  };
}

function writeOptionsFrom(context: CommandContext, given: WriteFlags): Promise<WriteOptions> {
  const orderBy = given.orderBy === false ? null : given.orderBy;
  const deletedWhen = given.deletedWhen === false ? null : given.deletedWhen;
  return optionsFrom(context, { ...given, orderBy, deletedWhen });
}

async function write(context: CommandContext, file: string, url: string, given: WriteFlags) {
  const { scanDataset, writeDataset } = await library();
  if (file !== '-') (await import('../store/open.ts')).refuseOverlap(file, url);
  const options = await writeOptionsFrom(context, given);
  const { signal, onWarning, workers, concurrency, timeoutSeconds, types } = options;
  // The types are for the reader too: another program's folders have none of their own.
  const reading = { signal, onWarning, workers, concurrency, timeoutSeconds, types };
  const input = file === '-' ? readArrowStdin(context) : scanDataset(file, reading);
  const report = await writeDataset(url, input, options);
  await context.report(report, () =>
    describeChange(report, `${formatCount(report.rows, 'row')}, ${describeDeleted(report)}`),
  );
}

async function merge(context: CommandContext, source: string, target: string, given: WriteFlags) {
  const { mergeDatasets } = await library();
  const report = await mergeDatasets(source, target, await writeOptionsFrom(context, given));
  await context.report(report, () =>
    describeChange(
      report,
      `${describeDeleted(report)}${formatCount(report.copiedFiles)} copied of `,
    ),
  );
}

async function read(context: CommandContext, url: string, all: ReadFlags) {
  const { format: _format, arrow: _arrow, raw: _raw, ...given } = all;
  const { scanDataset } = await library();
  const options = { ...(await optionsFrom(context, given)), limit: rowLimit(context, all) };
  await printRows(context, await scanDataset(url, options), all);
}

async function remove(
  context: CommandContext,
  url: string,
  given: Partial<Flags<DeleteRowsOptions>>,
) {
  const { deleteDataset, deleteRows } = await library();
  const { where, ...options } = await optionsFrom(context, given);
  // With an engine, a missing filter is refused, since only rows can be deleted there.
  if (where === undefined && !options.engine) {
    const report = await deleteDataset(url, options);
    return context.report(report, () => describeDelete(report));
  }
  const report = await deleteRows(url, { ...options, where } as DeleteRowsOptions);
  await context.report(report, () =>
    describeChange(report, `${formatCount(report.deletedRows, 'row')} deleted, `),
  );
}

/** The action of a command that calls one job on one dataset. */
function job<Report>(
  choose: (
    jobs: Awaited<ReturnType<typeof library>>,
  ) => (url: string, options: object) => Promise<Report>,
  describe: (report: Report) => string,
) {
  return action(async (context, url: string, given: Flags<object>) => {
    const report = await choose(await library())(url, await optionsFrom(context, given));
    await context.report(report, () => describe(report));
  });
}

const program = createProgram('s3-dataset', new URL('../../package.json', import.meta.url));
const URL_HELP = 's3://bucket/folder/, a local folder or glue://database.table';

function command(name: string, description: string, examples: readonly string[]) {
  const lines = examples.map((example) => `s3-dataset ${name} ${example}`);
  return withExamples(program.command(name).description(description), lines);
}

flags
  .writeFlags(
    command('write', 'write Parquet, or a table that is piped in, into a dataset', [
      'sales.parquet s3://lake/sales/ --partition-by day',
      'fixes.parquet s3://lake/sales/ --mode upsert --key id',
      '- ./orders --mode upsert --key id --order-by lsn --deleted-when "op = D" < changes.arrow',
    ]),
  )
  .argument('<file>', 'a Parquet file, a folder of them, or - for an Arrow stream')
  .argument('<url>', URL_HELP)
  .action(action(write));

const reading = command('read', 'print the rows of a dataset or of one file', [
  's3://lake/sales/ --where "day = 2024-01-31" --columns id,amount',
  './sales --format csv > sales.csv',
  './sales --arrow | pg-ingest - --table sales',
])
  .argument('<url>', `${URL_HELP}, or one file`)
  .option('--columns <a,b>', 'only these columns, in this order', commaList)
  .option('--limit <n>', 'the most rows', wholeNumber)
  .action(action(read));
flags.storeFlags(
  flags.workersFlag(flags.schemaFlags(flags.whereFlag(flags.asOfFlag(outputFlags(reading))))),
);

defineQuery(
  command('query', 'run SQL on Athena or Trino, and print its rows', [
    '"select day, sum(amount) as total from shop.sales group by day" --engine athena://primary',
    '"select * from shop.sales where city = ?" --parameters Delft --engine trino://ann@localhost:8080/iceberg',
  ]),
);

const merging = flags
  .writeFlags(
    command('merge', 'add one dataset to another, by copying its files where possible', [
      's3://lake/staging/ s3://lake/sales/ --mode overwrite_partitions',
      './sales s3://lake/sales/ --dry-run',
    ]),
  )
  .argument('<source>', `${URL_HELP}, or one file`)
  .argument('<target>', URL_HELP)
  .action(action(merge));
engineFlags(merging);

const inspecting = command('inspect', 'show the schema, partitions, files, rows and size', [
  's3://lake/sales/',
])
  .argument('<url>', `${URL_HELP}, or one file`)
  .action(job(({ inspectDataset }) => inspectDataset, describeDataset));
flags.storeFlags(flags.schemaFlags(flags.whereFlag(flags.asOfFlag(inspecting))));

const compacting = command('compact', 'join the small files of each partition', [
  's3://lake/sales/ --where "day < 2024-02-01"',
])
  .argument('<url>', URL_HELP)
  .action(
    job(
      ({ compactDataset }) => compactDataset,
      (report) => describeChange(report, ''),
    ),
  );
engineFlags(flags.commitFlags(flags.fileFlags(flags.whereFlag(compacting))));

flags
  .recoverFlags(
    command('recover', 'finish or take back the writes of jobs that died', ['s3://lake/sales/']),
  )
  .argument('<url>', URL_HELP)
  .action(job(({ recoverDataset }) => recoverDataset, describeRecovery));

const deleting = command(
  'delete',
  'delete the rows that --where picks, or else the whole dataset',
  [
    's3://lake/sales/ --where "day < 2020-01-01" --dry-run',
    's3://lake/sales/ --where "customer_id = 42"',
  ],
)
  .argument('<url>', URL_HELP)
  .action(action(remove));
engineFlags(flags.commitFlags(flags.fileFlags(flags.schemaFlags(flags.whereFlag(deleting)))));

const altering = command('alter', 'rename, retype and drop columns in one commit', [
  's3://lake/sales/ --rename amt=amount --types id=int64 --drop note',
])
  .argument('<url>', URL_HELP)
  .action(
    job(
      ({ alterDataset }) => alterDataset,
      (report) => describeChange(report, ''),
    ),
  );
flags.alterFlags(altering);

const listing = command('history', 'list the snapshots of an Iceberg table, newest first', [
  'glue://shop.sales',
])
  .argument('<url>', URL_HELP)
  .action(job(({ datasetHistory }) => datasetHistory, describeHistory));
flags.storeFlags(listing);

const restoring = command('restore', 'undo writes to an Iceberg table', [
  'glue://shop.sales --to 8271560309325788277',
  './sales --to 2024-04-30T09:00Z',
])
  .argument('<url>', URL_HELP)
  .requiredOption('--to <id|time>', 'the snapshot to go back to, or a time')
  .action(
    job(
      ({ restoreDataset }) =>
        (url, options) =>
          restoreDataset(url, options as RestoreOptions),
      describeRestore,
    ),
  );
flags.versionFlag(flags.waitFlags(restoring));

const expiring = command('expire', 'remove old snapshots of an Iceberg table, and their files', [
  'glue://shop.sales --older-than 30d --dry-run',
])
  .argument('<url>', URL_HELP)
  .option('--older-than <age|time>', 'such as 30d, 12h, 0s or 2024-04-30 (default: 7d)')
  .option('--keep-last <n>', 'snapshots that stay however old they are (default: 1)', wholeNumber)
  .action(job(({ expireSnapshots }) => expireSnapshots, describeExpiry));
flags.waitFlags(expiring);

const converting = command('convert', 'turn a Hive dataset into an Iceberg table, for good', [
  's3://lake/sales/ --dry-run',
  's3://lake/sales/ --catalog glue://shop.sales',
])
  .argument('<url>', 's3://bucket/folder/ or a local folder')
  .option('--catalog <glue://database.table>', 'the new table to register (default: no catalog)')
  .action(
    job(
      ({ convertDataset }) => convertDataset,
      (report) => describeChange(report, `${formatCount(report.keptFiles, 'file')} kept, `),
    ),
  );
flags.waitFlags(flags.fileFlags(flags.schemaFlags(converting)));

withExamples(program, [
  'pg-ingest scan sales.csv --arrow | s3-dataset write - s3://lake/sales/',
  's3-dataset write sales.parquet s3://lake/sales/ --partition-by day',
  's3-dataset read s3://lake/sales/ --where "day = 2024-01-31"',
  's3-dataset merge s3://lake/staging/ s3://lake/sales/ --mode upsert --key id',
]);

void runProgram(program);
