import { optionName, warn } from '@lakekit/metadata/internal/runtime';
import { keptPositions } from '../copy/kept-fields.ts';
import { IngestError } from '../errors.ts';
import type { Fingerprint } from '../incremental/fingerprint.ts';
import type { Reject } from '../infer/rejects.ts';
import { refreshAggregate } from '../publish/aggregate.ts';
import type { LoadJob, Outcome } from '../publish/job.ts';
import { accountedFor, type IngestReport } from '../report.ts';
import { finishLoad, rememberTable } from '../store/loads.ts';
import { keepRejects } from '../store/raw.ts';
import type { LoadDecision } from './decide.ts';

export const MAX_REPORTED_REJECTS = 100;

/** Stores the rejects, the aggregate and the ledger's entry. Gives the table's number in the ledger too. */
export async function conclude(
  job: LoadJob,
  decision: LoadDecision,
  counted: IngestReport,
  loadId: number,
): Promise<{ report: IngestReport; tableId: number }> {
  const { transaction, plan, files, options } = job;
  const leavesOut = files.some(({ source }) => keptPositions(source, options.columns));
  const rejects = job.rejects.all
    .toSorted((a, b) => a.row - b.row)
    .map(({ row, hasKey, remedy, breaksRule, ...reject }) => reject);
  if (rejects.length > 0) {
    const stored = leavesOut ? rejects.map((reject) => withoutLeftOutValues(reject, job)) : rejects;
    await keepRejects(transaction, decision.rejects, loadId, stored);
  }
  if (decision.aggregate) await refreshAggregate(transaction, plan.target, decision.aggregate);
  const report: IngestReport = {
    ...counted,
    status: 'loaded',
    loadId,
    rejectsTable: rejects.length > 0 ? decision.rejects.name : null,
    rejects: rejects.slice(0, MAX_REPORTED_REJECTS),
  };
  const knownId = job.repeatsPlan ? plan.target.id : undefined;
  const tableId = knownId ?? (await rememberTable(transaction, plan));
  await finishLoad(
    transaction,
    plan.target.ledgerSchema,
    tableId,
    leavesOut ? withoutSkippedText(report) : report,
  );
  return { report, tableId };
}

function withoutLeftOutValues(reject: Reject, { plan }: LoadJob): Reject {
  const isLoaded = plan.columns.some(({ name }) => name === reject.column);
  return { ...reject, record: '', value: isLoaded ? reject.value : null };
}

function withoutSkippedText(report: IngestReport): IngestReport {
  const files = report.files.map((file) => ({
    ...file,
    skippedLines: file.skippedLines.map((lines) => ({ ...lines, text: '' })),
  }));
  return { ...report, files };
}

/** Nothing is committed unless every record that was read is accounted for. */
export function countRows(
  { options, rejects }: LoadJob,
  planned: IngestReport,
  { dropped, deletions, ...outcome }: Outcome,
): IngestReport {
  const skipped = planned.skipped + dropped + deletions;
  const report = { ...planned, ...outcome, rejected: rejects.all.length, skipped };
  if (accountedFor(report) !== report.read || dropped < 0) {
    const problem = `${report.read} records were read, but the database accounts for ${accountedFor(report) - dropped}.`;
    throw new IngestError(
      'COUNT_MISMATCH',
      problem,
      'Nothing was loaded. Check whether the input changed meanwhile.',
    );
  }
  if (dropped > 0)
    warn(options, 'ROWS_DROPPED', `The table's triggers or rules dropped ${dropped} of the rows.`);
  return report;
}

/** A download that failed or was cut off must not take the place of a full table. */
export function refuseDoubtfulReplace(
  { plan, options }: LoadJob,
  { inserted, deleted, rejected, files }: IngestReport,
  fingerprints: readonly Fingerprint[],
): void {
  if (plan.mode !== 'replace' || options.allowRemoval || inserted * 2 >= deleted) return;
  // JSON that is cut off is a bad row, while CSV may still look whole.
  const cutOff = files.find(
    ({ format }, at) => !fingerprints[at]?.endsWithLineEnd && (format === 'csv' || rejected > 0),
  );
  if (inserted > 0 && !cutOff) return;
  const problem =
    cutOff && inserted > 0
      ? `The last line of ${cutOff.name} has no line end, so it may be cut off, and ${inserted} rows would replace the table's ${deleted}.`
      : `The input has no rows to load, and would replace the table's ${deleted}.`;
  throw new IngestError(
    'REMOVAL_REFUSED',
    problem,
    `If that is meant, pass ${optionName('allowRemoval', true)}.`,
  );
}
