import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '@lakekit/metadata';
import { sumOf } from '@lakekit/metadata/internal/runtime';
import type { Database, Transaction } from '@lakekit/metadata/postgres';
import { join } from '@lakekit/metadata/sql';
import type { Step } from '../incremental/steps.ts';
import { readChunks } from '../infer/input-survey.ts';
import { Surveyor } from '../infer/input-surveyor.ts';
import { Rejects } from '../infer/rejects.ts';
import type { LoadPlan } from '../plan/load-plan.ts';
import type { Input, LoadJob, Outcome } from '../publish/job.ts';
import { isMerge } from '../publish/merge.ts';
import { publish } from '../publish/publish.ts';
import { clearStaging, stagedColumns, stagingSession } from '../publish/staging.ts';
import { useTimeZone } from '../publish/time-zone.ts';
import { type IngestReport, reportFile, reportPlan } from '../report.ts';
import { beginLoad, type LedgerEntry } from '../store/loads.ts';
import { ensureRawTable, keepRaw } from '../store/raw.ts';
import { conclude, countRows, refuseDoubtfulReplace } from './conclude.ts';
import { checkSurvey, type DecisionContext, decide, type LoadDecision } from './decide.ts';
import { SampledPlan } from './sampled-plan.ts';
import { confirmEmptyColumns, retypedColumns } from './table-state.ts';

export interface StepRequest extends DecisionContext {
  readonly database: Database;
  readonly transaction: Transaction;
  readonly step: Step;
  /** How many other connections copy. */
  readonly helpers: number;
  readonly hasIdleLimit: boolean;
  /** Whether the table is new, empty or replaced, so that its earlier files no longer count. */
  readonly startsAfresh: boolean;
  readonly tell: (warning: Warning) => void;
  /** The plan of the run's step before, if it loaded anything. */
  readonly previousPlan: LoadPlan | undefined;
}

/** A dry run has no table number. */
export interface StepResult {
  readonly report: IngestReport;
  readonly tableId?: number | undefined;
  readonly job?: Pick<LoadJob, 'plan' | 'repeatsPlan'>;
}

interface Context extends StepRequest {
  readonly surveyor: Surveyor;
}

/** Surveys some files, and brings their rows into the table as one load of the ledger. */
export async function loadStep(request: StepRequest): Promise<StepResult> {
  const { step, options } = request;
  const sources = step.files.map(({ source }) => source);
  const surveyor = new Surveyor(sources, new Rejects(options.maxRejects ?? 0), options);
  try {
    const context = { ...request, surveyor };
    const sampled = await SampledPlan.make(surveyor, context);
    return await (sampled ? loadBySample(context, sampled) : loadSurveyed(context));
  } finally {
    await surveyor.close();
  }
}

async function loadBySample(context: Context, sampled: SampledPlan): Promise<StepResult> {
  const { transaction, surveyor, options } = context;
  const { decision, expectedRows } = sampled;
  // Outside the savepoint, so that a second attempt uses up no load number.
  await useTimeZone(transaction, decision.plan.settings.timeZone);
  const entry = await enterInLedger(context, decision.plan);
  const attempt = async () => {
    const input = { files: surveyor.files, expectedRows, read: () => sampled.read() };
    const job = await startJob(context, decision, input);
    const outcome = await writeRows(job, decision, entry);
    const plan = await sampled.confirm();
    checkSurvey(plan, surveyor.files, options).forEach(context.tell);
    return finish(context, { ...job, plan }, decision, entry, outcome);
  };
  try {
    return await transaction.savepoint(attempt);
  } catch (error) {
    await sampled.rethrowUnlessSampleWasWrong(error);
    return loadSurveyed(context, entry);
  }
}

async function loadSurveyed(context: Context, begun?: LedgerEntry): Promise<StepResult> {
  const { transaction, surveyor, options } = context;
  const survey = await surveyor.finish();
  let decision = decide(survey, context);
  if (retypedColumns(decision.plan).length > 0) {
    decision = decide(survey, {
      ...context,
      ...(await confirmEmptyColumns(transaction, decision.plan, context)),
    });
  }
  const { files } = survey;
  const read = () => readChunks(files, 'copying', options);
  const job = await startJob(context, decision, {
    files,
    expectedRows: sumOf(files, (file) => file.read),
    read,
  });
  checkSurvey(job.plan, files, options).forEach(context.tell);
  if (options.dryRun) return { report: await reportIntent(context, job, decision) };
  const entry = begun ?? (await enterInLedger(context, job.plan));
  return finish(context, job, decision, entry, await writeRows(job, decision, entry));
}

async function startJob(
  context: Context,
  { plan, staging }: LoadDecision,
  input: Input,
): Promise<LoadJob> {
  const { database, transaction, options, helpers, hasIdleLimit, step } = context;
  const rejects = new Rejects(options.maxRejects ?? 0);
  const job = {
    ...input,
    database,
    transaction,
    options,
    helpers,
    hasIdleLimit,
    plan,
    staging,
    rejects,
    orderDoubt: step.orderDoubt,
    repeatsPlan: isSameMerge(context.previousPlan, plan),
    isLastStep: context.isLastStep,
  };
  if (job.repeatsPlan) return job;
  await useTimeZone(transaction, plan.settings.timeZone);
  if (!options.dryRun) await clearStaging(transaction, stagingSession(job), plan.target, staging);
  return job;
}

/** Whether both merge the same columns by the same settings, into a table that neither alters. */
function isSameMerge(previous: LoadPlan | undefined, plan: LoadPlan): boolean {
  const isPlainMerge = (each: LoadPlan) =>
    isMerge(each) && each.added.length + each.widened.length === 0;
  const shapeOf = ({ settings, columns }: LoadPlan) => [
    settings,
    join(stagedColumns(columns)).toText(),
  ];
  if (!previous || !isPlainMerge(previous) || !isPlainMerge(plan)) return false;
  return isDeepStrictEqual(shapeOf(previous), shapeOf(plan));
}

function enterInLedger(
  { transaction, options, step, startsAfresh }: Context,
  plan: LoadPlan,
): Promise<LedgerEntry> {
  const asOf = options.asOf instanceof Date ? options.asOf.toISOString() : options.asOf;
  return beginLoad(transaction, plan, startsAfresh, asOf ?? step.asOf ?? null);
}

function writeRows(
  job: LoadJob,
  { raw }: LoadDecision,
  { id, asOf }: LedgerEntry,
): Promise<Outcome> {
  const { transaction, files, options } = job;
  return publish(job, asOf, async (signal) => {
    // Beside helpers, the progress is theirs.
    const onProgress = job.helpers > 0 ? undefined : options.onProgress;
    const chunks = readChunks(files, 'keeping raw', { signal, onProgress });
    if (!raw) return;
    if (!job.repeatsPlan) await ensureRawTable(transaction, raw);
    await keepRaw(transaction, raw, id, chunks, options.columns);
  });
}

async function finish(
  context: Context,
  job: LoadJob,
  decision: LoadDecision,
  entry: LedgerEntry,
  outcome: Outcome,
) {
  const counted = countRows(job, await reportIntent(context, job, decision), outcome);
  refuseDoubtfulReplace(job, counted, await fingerprintsOf(context));
  const { plan, repeatsPlan } = job;
  return { ...(await conclude(job, decision, counted, entry.id)), job: { plan, repeatsPlan } };
}

function fingerprintsOf({ step }: Context) {
  return Promise.all(step.files.map((file) => file.fingerprint()));
}

async function reportIntent(
  context: Context,
  job: LoadJob,
  decision: LoadDecision,
): Promise<IngestReport> {
  const fingerprints = await fingerprintsOf(context);
  const files = job.files.map((file, at) => reportFile(file, fingerprints[at]?.sha256 ?? ''));
  return {
    ...reportPlan(job.plan, job.database.label, files),
    read: sumOf(job.files, (file) => file.read),
    skipped: sumOf(job.files, (file) => file.skipped),
    rawTable: decision.raw?.name ?? null,
    aggregateTable: decision.aggregate?.table.name ?? null,
  };
}
