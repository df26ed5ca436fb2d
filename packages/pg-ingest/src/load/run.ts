import { type Metadata, warn } from '@lakekit/metadata';
import type { Database, Session, Transaction } from '@lakekit/metadata/postgres';
import { sql, tableIdentifier } from '@lakekit/metadata/sql';
import { IngestError, showAll } from '../errors.ts';
import { fitName } from '../infer/names.ts';
import type { Survey, SurveyedFile } from '../infer/survey.ts';
import type { IngestOptions } from '../options.ts';
import {
  fileNotices,
  planNotices,
  refuseJoinedRows,
  refuseUnaskedFooter,
} from '../plan/notices.ts';
import { type Plan, planLoad, type Table } from '../plan/plan.ts';
import { type Aggregate, planAggregate, refreshAggregate } from '../publish/aggregate.ts';
import { publish } from '../publish/publish.ts';
import { passOver } from '../read/file.ts';
import {
  accountedFor,
  type FileReport,
  type IngestReport,
  reportFile,
  reportPlan,
} from '../report.ts';
import { resolveDomains } from '../store/database.ts';
import {
  beginLoad,
  finishLoad,
  hasLedger,
  loadedHashes,
  lockKey,
  readTarget,
  rememberAggregate,
} from '../store/ledger.ts';
import { keepRaw, keepRejects } from '../store/raw.ts';
import type { Job, Outcome } from './job.ts';
import { Rejects } from './rejects.ts';
import { clearStaging, stagingSession } from './staging.ts';
import { useTimeZone } from './time-zone.ts';

const MAX_REPORTED_REJECTS = 100;

export interface Request {
  readonly database: Database;
  readonly table: Table;
  readonly survey: Survey;
  readonly options: IngestOptions;
  readonly metadata: Metadata | undefined;
  readonly helpers: number;
}

/** The tables beside the target. */
interface Companions {
  readonly staging: Table;
  readonly raw: Table | undefined;
  readonly rejects: Table;
  readonly aggregate: Aggregate | undefined;
}

/** The whole load, in the one transaction that publishes it. */
export async function runLoad(transaction: Transaction, request: Request): Promise<IngestReport> {
  const { database, table, survey, options } = request;
  await takeTurn(transaction, table);
  const target = await readTarget(
    transaction,
    table,
    !options.dryRun || (await hasLedger(transaction, table.schema)),
  );
  const domains = await resolveDomains(transaction, Object.values(options.types ?? {}));
  const plan = planLoad(survey, target, options, request.metadata, domains);
  await useTimeZone(transaction, plan.settings.timeZone);
  const companions = nameCompanions(plan, options);
  const hasRows = target.existing !== undefined && (await holdsRows(transaction, table));
  const continues = hasRows && target.recorded !== undefined && plan.mode !== 'replace';
  const reports = await reportFiles(transaction, request, plan, continues);
  const files = survey.files.filter((_, at) => reports[at]?.loadedBefore === null);
  const planned = reportPlan(plan, database.label, reports);
  const job = {
    ...request,
    transaction,
    plan,
    files,
    staging: companions.staging,
    rejects: new Rejects(options.maxRejects ?? 0),
  };
  if (!options.dryRun) await clearStaging(transaction, stagingSession(job), table, job.staging);
  if (files.length === 0) return skip(job, companions, planned);
  if (plan.missing !== 'keep') files.forEach(refuseUnaskedFooter);
  if (plan.missing !== 'keep' && options.quote === undefined) files.forEach(refuseJoinedRows);
  for (const { code, message } of [
    ...files.flatMap(fileNotices),
    ...planNotices(plan, options.timeZone),
  ])
    warn(options, code, message);
  const report = {
    ...planned,
    read: total(files, 'read'),
    skipped: total(files, 'skipped'),
    rawTable: companions.raw?.name ?? null,
    aggregateTable: companions.aggregate?.table.name ?? null,
  };
  return options.dryRun ? report : execute(job, companions, report, !continues);
}

/** Waits for other loads of the table, and sets up what the statements after it need. */
async function takeTurn(session: Session, table: Table): Promise<void> {
  // The transaction is idle while other connections copy. Then it joins whole tables, of which few
  // rows differ, and finds those again by their key.
  await session.query(
    sql`select set_config('idle_in_transaction_session_timeout', '0', true),
      set_config('work_mem', '128MB', true), set_config('jit', 'off', true),
      set_config('random_page_cost', '1.1', true), set_config('parallel_tuple_cost', '0', true),
      pg_advisory_xact_lock(${lockKey(table)})`,
  );
  // A deferred constraint would fail at the commit, with no row to blame.
  await session.query(sql`set constraints all immediate`);
}

async function holdsRows(session: Session, table: Table): Promise<boolean> {
  return (await session.query(sql`select from ${tableIdentifier(table)} limit 1`)).rowCount > 0;
}

function total(files: readonly SurveyedFile[], count: 'read' | 'skipped'): number {
  return files.reduce((sum, file) => sum + file[count], 0);
}

function nameCompanions(plan: Plan, options: IngestOptions): Companions {
  const { schema, name } = plan.target;
  const beside = (suffix: string, given?: string) => ({
    schema,
    name: given ?? fitName(name, suffix),
  });
  const staging = beside('_staging', options.stagingTable);
  const raw = options.raw === false ? undefined : beside('_raw', plan.settings.rawTable);
  const rejects = beside('_rejects');
  const aggregate = plan.settings.aggregate && planAggregate(plan, plan.settings.aggregate);
  const names = [plan.target, staging, raw, rejects, aggregate?.table].flatMap(
    (table) => table?.name ?? [],
  );
  if (new Set(names).size === names.length) return { staging, raw, rejects, aggregate };
  throw new IngestError(
    'OPTION_INVALID',
    `The tables ${showAll(names)} need a name each.`,
    'Rename one.',
  );
}

/** Marks the files whose content an append has brought already. */
async function reportFiles(
  session: Session,
  request: Request,
  plan: Plan,
  continues: boolean,
): Promise<FileReport[]> {
  const { survey, options, table } = request;
  if (plan.mode !== 'append' || options.force)
    return survey.files.map((file) => reportFile(file, null));
  const loads = continues ? await loadedHashes(session, table) : new Map<string, number>();
  return survey.files.map((file) => {
    const load = loads.get(file.hash);
    if (load === undefined) {
      loads.set(file.hash, 0);
      return reportFile(file, null);
    }
    const earlier = load === 0 ? 'an earlier file of this load' : `load ${load}`;
    const message = `Skipped ${file.source.file.name}, as ${earlier} appended the same content. --force appends it again.`;
    warn(options, 'ALREADY_LOADED', message);
    return reportFile(file, load);
  });
}

/** There is nothing new to load, but the aggregate may be. */
async function skip(
  { transaction, plan, options }: Job,
  { aggregate }: Companions,
  planned: IngestReport,
): Promise<IngestReport> {
  const columns = planned.columns.map((column) => ({ ...column, change: null }));
  const report = { ...planned, status: 'skipped', columns } as const;
  if (!aggregate || !options.aggregate || options.dryRun) return report;
  await refreshAggregate(transaction, plan.target, aggregate);
  await rememberAggregate(transaction, plan);
  return { ...report, aggregateTable: aggregate.table.name };
}

async function execute(
  job: Job,
  companions: Companions,
  planned: IngestReport,
  startsAfresh: boolean,
): Promise<IngestReport> {
  const { transaction, plan, files, options } = job;
  const asOf = options.asOf instanceof Date ? options.asOf.toISOString() : (options.asOf ?? null);
  const load = await beginLoad(transaction, plan, startsAfresh, asOf);
  const { raw, aggregate } = companions;
  const outcome = await publish(job, load.asOf, async () => {
    const run = job.helpers > 0 ? { signal: options.signal } : options;
    if (raw)
      await keepRaw(
        transaction,
        raw,
        load.id,
        files,
        passOver(
          files.map(({ source }) => source.file),
          'keeping raw',
          run,
        ),
      );
  });
  const report = {
    ...countRows(job, planned, outcome),
    status: 'loaded',
    loadId: load.id,
  } as const;
  const rejects = job.rejects.all
    .toSorted((a, b) => a.row - b.row)
    .map(({ row, hasKey, remedy, ...reject }) => reject);
  if (rejects.length > 0) await keepRejects(transaction, companions.rejects, load.id, rejects);
  if (aggregate) await refreshAggregate(transaction, plan.target, aggregate);
  const rejectsTable = rejects.length > 0 ? companions.rejects.name : null;
  const whole = { ...report, rejectsTable, rejects: rejects.slice(0, MAX_REPORTED_REJECTS) };
  await finishLoad(transaction, plan, whole);
  return whole;
}

/** Nothing is committed unless every record that was read is accounted for. */
function countRows(
  { plan, options, rejects }: Job,
  planned: IngestReport,
  { dropped, ...outcome }: Outcome,
): IngestReport {
  const report = {
    ...planned,
    ...outcome,
    rejected: rejects.all.length,
    skipped: planned.skipped + dropped,
  };
  if (accountedFor(report) !== report.read || dropped < 0) {
    const problem = `${report.read} records were read, but the database accounts for ${accountedFor(report) - dropped}.`;
    throw new IngestError(
      'COUNT_MISMATCH',
      problem,
      'Nothing was loaded. Check whether the input changed meanwhile.',
    );
  }
  if (
    plan.mode === 'replace' &&
    report.inserted === 0 &&
    report.deleted > 0 &&
    !options.allowRemoval
  ) {
    const problem = `The input has no rows to load, and would replace the table's ${report.deleted}.`;
    throw new IngestError('REMOVAL_REFUSED', problem, 'If that is meant, pass --allow-removal.');
  }
  if (dropped > 0)
    warn(options, 'ROWS_DROPPED', `The table's triggers or rules dropped ${dropped} of the rows.`);
  return report;
}
