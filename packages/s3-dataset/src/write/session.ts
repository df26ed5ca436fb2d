import { backOff } from '../backoff.ts';
import { excludeEachOther, type Intent, newWriteId } from '../commit/markers.ts';
import { settleWrites } from '../commit/settle.ts';
import { type OpenWrite, type Survey, surveyWrites } from '../commit/survey.ts';
import { Transaction } from '../commit/transaction.ts';
import { DatasetError } from '../errors.ts';
import { type DataFile, isInPlainFolder } from '../layout/data-file.ts';
import { type CommitOptions, leaseMsOf } from '../options.ts';
import type { Dataset } from '../read/dataset.ts';
import { isCurrent, type View, withView } from '../read/view.ts';
import type { Store, StoredObject } from '../store/store.ts';

const DEFAULT_WAIT_SECONDS = 900;
/** Appends keep a replacing write from seeing one state, and it has nothing else to do but wait. */
const LISTING_ATTEMPTS = 60;

/** Where a write puts its files. */
export interface Destination {
  readonly id: string;
  upload(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void>;
  copy(from: Store, object: StoredObject, key: string): Promise<void>;
}

export interface Change<Report> {
  readonly dropped: readonly DataFile[];
  readonly report: Report;
}

export interface Plan<Report> {
  readonly intent: Intent;
  /** It will add and remove nothing. */
  readonly isIdle?: boolean;
  /** Must not settle while an upload of its own is running. */
  run(destination: Destination): Promise<Change<Report>>;
}

export type Planner<Report> = (view: View) => Promise<Plan<Report>>;

interface Planned<Report> {
  readonly view: View;
  readonly plan: Plan<Report>;
}

/**
 * Runs one write through the commit protocol. The plan is made before any marker is put, so that a
 * refusal leaves no trace, and again if the dataset has changed by the time rivals are excluded.
 */
export async function runWrite<Report>(
  dataset: Dataset,
  options: CommitOptions,
  planner: Planner<Report>,
): Promise<Report> {
  const { store } = dataset;
  const first = await planWith(dataset, planner, !options.dryRun);
  const isAtRest = first.view.after.writes.length === 0;
  if (options.dryRun || (first.plan.isIdle && isAtRest && (await isCurrent(store, first.view)))) {
    const { dropped, report } = await first.plan.run(nowhere());
    refuseLinkedFolders(dropped, store.url, options);
    return report;
  }
  const { transaction, plan } = await begin(dataset, options, planner, first);
  let change: Change<Report>;
  try {
    change = await plan.run(destinationIn(store, transaction));
    refuseLinkedFolders(change.dropped, store.url, options);
    options.signal?.throwIfAborted();
  } catch (error) {
    await transaction.abort();
    throw error;
  }
  await transaction.commit(change.dropped);
  return change.report;
}

function planWith<Report>(
  dataset: Dataset,
  planner: Planner<Report>,
  isLoose: boolean,
): Promise<Planned<Report>> {
  const use = async (view: View) => ({ view, plan: await planner(view) });
  return withView(dataset, use, { isLoose, attempts: LISTING_ATTEMPTS });
}

async function begin<Report>(
  dataset: Dataset,
  options: CommitOptions,
  planner: Planner<Report>,
  first: Planned<Report>,
): Promise<{ transaction: Transaction; plan: Plan<Report> }> {
  const { store } = dataset;
  const started = performance.now();
  let { view, plan } = first;
  for (let attempt = 0; ; attempt++) {
    const { intent } = plan;
    const transaction = await Transaction.open(store, intent, options);
    let rival: OpenWrite | undefined;
    try {
      const survey = await surveyWrites(store, transaction.id);
      rival = await findRival(store, survey, intent, options);
      if (!rival && !(await isCurrent(store, view, survey))) {
        // An append needs only the schema, which cannot change under it from here on.
        ({ view, plan } = await planWith(dataset, planner, intent.kind === 'append'));
      }
      if (!rival && isSameIntent(plan.intent, intent)) return { transaction, plan };
    } catch (error) {
      await transaction.abort();
      throw error;
    }
    await transaction.abort();
    if (rival) await waitFor(rival, store, (performance.now() - started) / 1000, attempt, options);
  }
}

function isSameIntent(a: Intent, b: Intent): boolean {
  return a.from === b.from && a.to === b.to;
}

async function findRival(
  store: Store,
  survey: Survey,
  intent: Intent,
  options: CommitOptions,
): Promise<OpenWrite | undefined> {
  const isRival = (write: OpenWrite) =>
    write.verdict === 'undecided' && excludeEachOther(write.intent, intent);
  if (intent.kind === 'append' && !survey.writes.some(isRival)) return undefined;
  return (await settleWrites(store, survey, leaseMsOf(options))).live.find(isRival);
}

async function waitFor(
  { id }: OpenWrite,
  { url }: Store,
  waited: number,
  attempt: number,
  options: CommitOptions,
): Promise<void> {
  if (waited >= (options.waitSeconds ?? DEFAULT_WAIT_SECONDS)) {
    const problem = `Another write (${id}) is still under way in ${url}.`;
    const remedy = 'Nothing was written. Try again when it has ended, or raise waitSeconds.';
    throw new DatasetError('DATASET_BUSY', problem, remedy, { details: { id, url } });
  }
  const done = Math.round(waited);
  options.onProgress?.({ phase: 'waiting for another write', done, unit: 'seconds' });
  await backOff(attempt, options.signal);
}

function destinationIn(store: Store, transaction: Transaction): Destination {
  return {
    id: transaction.id,
    upload(key, body) {
      transaction.claim(key);
      return store.upload(key, body);
    },
    copy(from, object, key) {
      transaction.claim(key);
      return store.copy(from, object, key);
    },
  };
}

/** A dry run still encodes its rows, so that it finds bad values and can tell the files' sizes. */
function nowhere(): Destination {
  return {
    id: newWriteId(),
    async upload(_key, body) {
      if (!(body instanceof Uint8Array)) for await (const _chunk of body);
    },
    async copy() {},
  };
}

/** A link such as `day=2024-01-31 -> /archive/january` lends files that belong somewhere else. */
function refuseLinkedFolders(
  dropped: readonly DataFile[],
  url: string,
  options: CommitOptions,
): void {
  const borrowed = options.recursive ? undefined : dropped.find(({ link }) => link);
  if (!borrowed) return;
  throw new DatasetError(
    'NOT_A_DATASET',
    `${url}${borrowed.link} is a link, and this would remove files from the folder that it leads to.`,
    'Remove the link. If those files are part of this dataset alone, set recursive.',
    { details: { url, key: borrowed.key } },
  );
}

/** `lake/` typed for `lake/sales/` must not cost every dataset in the lake. */
export function refusePlainFolders(
  files: readonly DataFile[],
  url: string,
  options: CommitOptions,
): void {
  const stranger = options.recursive ? undefined : files.find(isInPlainFolder);
  if (!stranger) return;
  throw new DatasetError(
    'NOT_A_DATASET',
    `${url} holds Parquet files in a folder that is not a partition, such as ${stranger.key}.`,
    'Name the folder of one dataset. If this is one, set recursive.',
    { details: { url, key: stranger.key } },
  );
}
