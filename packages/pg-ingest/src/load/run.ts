import type { Metadata, Warning } from '@lakekit/metadata';
import { sumOf, warn } from '@lakekit/metadata/internal/runtime';
import type { Database, Transaction } from '@lakekit/metadata/postgres';
import { sql } from '@lakekit/metadata/sql';
import { Opener } from '../incremental/opener.ts';
import { findPending, type PendingContext } from '../incremental/pending.ts';
import { checkReadFiles } from '../incremental/read-files.ts';
import type { Step } from '../incremental/steps.ts';
import type { InputEntry } from '../input/entry.ts';
import type { Scratch } from '../input/scratch.ts';
import type { IngestOptions } from '../options.ts';
import { chooseSettingsFor, type PlanContext, type Table, type Target } from '../plan/load-plan.ts';
import { refreshAggregate } from '../publish/aggregate.ts';
import { clearStaging } from '../publish/staging.ts';
import { type IngestReport, reportPlan } from '../report.ts';
import { resolveDomains } from '../store/database.ts';
import { ensureLedger, readLedgerFormat } from '../store/ledger.ts';
import { markLedger, refuseHiddenLedger } from '../store/ledger-marks.ts';
import {
  forgetFiles,
  readLoadedFiles,
  readRawSamples,
  rememberFiles,
} from '../store/loaded-files.ts';
import { holdsRows, readTarget, rememberTable } from '../store/loads.ts';
import { NameIndex } from '../values/names.ts';
import { combineReports, listRunFiles } from './combine.ts';
import { decide } from './decide.ts';
import { loadStep, type StepResult } from './load-step.ts';
import { lockTable, openHelpers, whileKeptBusy } from './sessions.ts';
import type { TableInputSource } from './table-input.ts';
import { probeEmptyColumns } from './table-state.ts';

export interface RunRequest {
  readonly database: Database;
  readonly table: Table;
  readonly ledgerSchema: string;
  readonly input: readonly InputEntry[] | TableInputSource;
  /** Whether the input is a folder or several files. */
  readonly isFolder: boolean;
  readonly options: IngestOptions;
  readonly metadata: Metadata | undefined;
  readonly scratch: Scratch;
  /** Told when other connections start to copy, as a failure then leaves their staging table behind. */
  readonly onHelpers: (target: Target) => void;
}

interface Run extends RunRequest, Omit<PlanContext, 'emptyColumns'> {
  readonly transaction: Transaction;
  readonly hasIdleLimit: boolean;
}

/** Loads what is new in the input, in the one transaction that publishes it. */
export async function runLoad(
  transaction: Transaction,
  request: RunRequest,
): Promise<IngestReport> {
  const { table, ledgerSchema, input, options } = request;
  const idleLimit = await lockTable(transaction, table);
  return whileKeptBusy(transaction, idleLimit, async () => {
    const hasLedger = !options.dryRun || (await prepareDryRun(transaction, ledgerSchema));
    const target = await readTarget(transaction, table, ledgerSchema, hasLedger);
    if (!options.redefine) await refuseHiddenLedger(transaction, target);
    const domains = await resolveDomains(transaction, Object.values(options.types ?? {}));
    const inputSchema = 'schema' in input ? input.schema : undefined;
    const report = await loadPending({
      ...request,
      transaction,
      target,
      domains,
      inputSchema,
      hasIdleLimit: idleLimit > 0,
    });
    if (options.dryRun) await transaction.query(sql`rollback to savepoint dry_run`);
    return report;
  });
}

/** Gives whether there is a ledger. An old one is upgraded to be read, which is undone at the end. */
async function prepareDryRun(transaction: Transaction, ledgerSchema: string): Promise<boolean> {
  await transaction.query(sql`savepoint dry_run`);
  if ((await readLedgerFormat(transaction, ledgerSchema)) === 0) return false;
  await ensureLedger(transaction, ledgerSchema);
  return true;
}

async function loadPending(run: Run): Promise<IngestReport> {
  const { transaction, target, input, options } = run;
  const context = await readPendingContext(run);
  const pending = await findPending(
    'schema' in input ? await input.toSource(transaction, target, context.choice) : input,
    context,
  );
  const startsAfresh =
    context.choice.mode === 'replace' ||
    target.id === undefined ||
    !(await holdsRows(transaction, target));
  const results =
    pending.steps.length > 0
      ? await loadSteps(run, pending.steps, startsAfresh)
      : [await skipLoad(run)];
  await checkReadFiles(pending, context);
  const reports = results.map(({ report }) => report);
  const { loaded, passedOver } = await listRunFiles(pending, reports, options);
  const tableId = results.at(-1)?.tableId;
  if (tableId !== undefined) {
    await markLedger(transaction, target);
    if (startsAfresh) await forgetFiles(transaction, target);
    const known = new Set(context.loaded);
    const changed = [...loaded, ...passedOver.filter((file) => !known.has(file))];
    await rememberFiles(transaction, target.ledgerSchema, tableId, changed);
  }
  return combineReports(reports, passedOver);
}

async function readPendingContext(run: Run): Promise<PendingContext> {
  const { transaction, target, options, isFolder } = run;
  const choice = chooseSettingsFor(run);
  const needsFiles = choice.mode === 'append' || (choice.mode === 'keyed' && isFolder);
  return {
    options,
    choice,
    isFolder,
    loaded: needsFiles ? await readLoadedFiles(transaction, target) : [],
    opener: new Opener(options, run.scratch, target.recorded?.encoding),
    samplesOf: (file) => readRawSamples(transaction, target, file),
  };
}

async function loadSteps(
  run: Run,
  steps: readonly Step[],
  startsAfresh: boolean,
): Promise<StepResult[]> {
  const { database, transaction, table, ledgerSchema } = run;
  const helpers = await openHelpers(database, transaction, steps, run.options);
  if (helpers > 0) run.onHelpers(run.target);
  const tell = tellingOnce(run.options);
  const results: StepResult[] = [];
  let { target } = run;
  for (const step of steps) {
    const previous = results.at(-1)?.job;
    if (previous && !previous.repeatsPlan)
      target = await readTarget(transaction, table, ledgerSchema, true);
    const maxRejects =
      (run.options.maxRejects ?? 0) - sumOf(results, ({ report }) => report.rejected);
    const options = { ...optionsOfStep(run.options, step, steps), maxRejects };
    const emptyColumns = await probeEmptyColumns(transaction, target, options);
    const place = {
      step,
      isLastStep: step === steps.at(-1),
      startsAfresh: startsAfresh && step === steps[0],
      previousPlan: previous?.plan,
    };
    results.push(
      await loadStep({ ...run, ...place, target, options, emptyColumns, helpers, tell }),
    );
  }
  return results;
}

/** Each step would repeat the warnings of the one before. */
function tellingOnce(options: IngestOptions): (warning: Warning) => void {
  const told = new Set<string>();
  return ({ code, message }) => {
    if (!told.has(message)) warn(options, code, message);
    told.add(message);
  };
}

/** An option may name a column that only the files of other steps have. */
function optionsOfStep(options: IngestOptions, step: Step, steps: readonly Step[]): IngestOptions {
  const { columns, types, map } = options;
  if (steps.length === 1 || !(columns || types || map)) return options;
  const hasColumn = ({ files }: Step, name: string) =>
    new NameIndex((files[0]?.source.headers ?? []).map((header) => ({ name: header ?? '' }))).find(
      name,
    );
  const isForStep = (name: string) =>
    hasColumn(step, name) || !steps.some((other) => hasColumn(other, name));
  const pick = (pairs: IngestOptions['types']) =>
    pairs && Object.fromEntries(Object.entries(pairs).filter(([name]) => isForStep(name)));
  if (step.files[0]?.source.format !== 'csv') return options;
  return { ...options, columns: columns?.filter(isForStep), types: pick(types), map: pick(map) };
}

/** There is nothing new to load, but the settings may be, and others may have changed the table. */
async function skipLoad(run: Run): Promise<StepResult> {
  const { database, transaction, target } = run;
  const options = { ...run.options, types: undefined };
  const context = { ...run, options, emptyColumns: new Set<string>(), isLastStep: true };
  const { plan, aggregate } = decide({ format: 'csv', files: [], fields: [] }, context);
  const planned = reportPlan(plan, database.label, []);
  const columns = planned.columns.map((column) => ({ ...column, change: null }));
  const report = { ...planned, status: 'skipped', columns } as const;
  if (options.dryRun || target.id === undefined) return { report };
  await clearStaging(transaction, transaction, target);
  if (aggregate) await refreshAggregate(transaction, target, aggregate);
  const tableId = await rememberTable(transaction, plan);
  return { report: { ...report, aggregateTable: aggregate?.table.name ?? null }, tableId };
}
