// One write through the commit protocol of docs/format.md.
import { awaitedLater, messageOf, warn } from '@lakekit/metadata/internal/runtime';
import { DatasetError } from '../../errors.ts';
import { leaseMsOf } from '../../options.ts';
import { newWriteId } from '../../store/file-names.ts';
import {
  type Plan,
  type Planner,
  type Snapshot,
  usesKey,
  type WriteRequest,
  type WriteResult,
} from '../table.ts';
import { refuseOtherVersion } from '../version.ts';
import { type CommitState, hasVersion, versionOf } from './commit-state.ts';
import type { Dataset } from './dataset.ts';
import { HiveDestination, type Uploader } from './destination.ts';
import { refuseLinkedFolders, refusePlainFolders } from './guards.ts';
import { lookUpKey } from './idempotency.ts';
import { refuseConverted } from './listing.ts';
import { FORMAT_1_VERSION_KEY, type SchemaClaim } from './markers.ts';
import { GiveWay, WriteSession } from './session.ts';
import { leftoverFiles, leftoverMarkers, settleWrites } from './settle.ts';
import { layoutOf, schemaClaim, shapeOf } from './shape.ts';
import type { ListedSnapshot } from './snapshot.ts';
import type { Transaction } from './transaction.ts';

interface Planned<Report> {
  readonly snapshot: ListedSnapshot;
  readonly plan: Plan<Report>;
  /** The outcome of its claim on the schema, if the plan is run without waiting for that. */
  readonly holds?: Promise<boolean>;
}

/** A dry run still encodes its rows, so that it finds bad values and can tell the files' sizes. */
function nowhere(): Uploader {
  return {
    id: newWriteId(),
    async upload(_key, body) {
      if (!(body instanceof Uint8Array)) for await (const _chunk of body);
    },
    async copy() {},
  };
}

function uploaderFor({ store }: Dataset, transaction: Transaction): Uploader {
  return {
    id: transaction.id,
    upload: (key, body, size) => transaction.store(key, size, () => store.upload(key, body)),
    copy: (from, file, key) => transaction.store(key, file, () => store.copy(from, file, key)),
  };
}

export async function runWrite<Report>(
  dataset: Dataset,
  markers: CommitState,
  request: WriteRequest,
  planner: Planner<Report>,
): Promise<WriteResult<Report>> {
  const session = new WriteSession(dataset, request);
  if (!request.dryRun) return session.run(markers, (snapshot) => write(session, snapshot, planner));
  const snapshot = await session.takeSnapshot(markers);
  const { isUsed } = await lookUpKey(dataset.store, session.keyHash, snapshot.view.after.now);
  if (isUsed) return { isRepeat: true, snapshot };
  const { report } = await run(await planOn(snapshot, request, planner), request, nowhere());
  return { isRepeat: false, report, version: snapshot.version };
}

/** Calls `use` with the dataset's files while no other write is under way or can start. */
export function runAlone<Result>(
  dataset: Dataset,
  markers: CommitState,
  request: WriteRequest,
  use: (snapshot: Snapshot, checkAlone: () => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const session = new WriteSession(dataset, request);
  return session.run(markers, async () => {
    await session.claimSchema({ kind: 'breaks', to: layoutOf(undefined) });
    const snapshot = await session.takeSnapshot();
    await dataset.store.delete(leftoverFiles(snapshot.view.before, snapshot.view.objects));
    refuseLinkedFolders(snapshot.all, snapshot.url, request);
    return use(snapshot, () => session.transaction.checkAlive());
  });
}

async function write<Report>(
  session: WriteSession,
  first: ListedSnapshot,
  planner: Planner<Report>,
): Promise<WriteResult<Report>> {
  const { dataset, request, transaction } = session;
  // A conversion that has not seen this write's marker had ended when the snapshot was taken.
  const formatCheck = awaitedLater(refuseConverted(dataset.store));
  const key = await lookUpKey(dataset.store, session.keyHash, first.view.after.now);
  if (key.isUsed) return { isRepeat: true, snapshot: first };
  await transaction.storeCheck;
  const planned = await planUntilStable(session, first, planner);
  const { snapshot, plan, holds = true } = planned;
  const { before, after, objects } = snapshot.view;
  const leftovers = [...leftoverFiles(before, objects), ...key.expired];
  const uploader = isIdle(plan, request) ? nowhere() : uploaderFor(dataset, transaction);
  const { report, destination } = await run(planned, request, uploader).finally(() =>
    Promise.allSettled([holds, formatCheck]),
  );
  await formatCheck;
  if (!(await holds)) throw new GiveWay();
  const changes = transaction.hasFiles || destination.removed.length > 0;
  if (!changes && !usesKey(request, plan)) {
    await dataset.store.delete(leftovers);
    await clearDeadWrites(session);
    return { isRepeat: false, report, version: snapshot.version };
  }
  if (plan.checkNewFiles) await session.checkNewFiles(snapshot, plan.checkNewFiles);
  // The snapshot holds all that these commits added, and their writes have ended.
  const supersedes = before.commits.filter(({ id }) => !after.writes.get(id)?.open);
  await session.commit({
    removed: destination.removed,
    shape: shapeOf(schemaAfter(planned, request)),
    supersedes,
    leftovers: [
      ...leftovers,
      ...destination.obsolete,
      ...leftoverMarkers(before, after),
      ...before.keys.filter((marker) => marker === FORMAT_1_VERSION_KEY),
    ],
  });
  await clearDeadWrites(session);
  const kept = [...before.committed].filter((id) => !supersedes.some((each) => each.id === id));
  return { isRepeat: false, report, version: versionOf([...kept, transaction.id]) };
}

function isIdle(plan: Plan<unknown>, request: WriteRequest): boolean {
  return plan.isIdle === true && !usesKey(request, plan);
}

function schemaAfter({ plan, snapshot }: Planned<unknown>, { operation }: WriteRequest) {
  return operation === 'drop' ? undefined : (plan.schema ?? snapshot.schema);
}

async function planOn<Report>(
  snapshot: ListedSnapshot,
  request: WriteRequest,
  planner: Planner<Report>,
): Promise<Planned<Report>> {
  const { url, view } = snapshot;
  const isCurrent = (version: string) => hasVersion(view.after, version);
  refuseOtherVersion(url, request.ifVersion, isCurrent);
  const plan = await planner(snapshot);
  refuseOtherVersion(url, plan.readVersion, isCurrent);
  // New partitions in the root would not be partitioned alike with those in other folders.
  if (request.operation !== 'overwrite' && plan.schema?.partitioning.length)
    refusePlainFolders(view.files, url, {});
  return { snapshot, plan };
}

/** A plan that changes the schema holds once it is claimed, if no other change came before that. */
async function planUntilStable<Report>(
  session: WriteSession,
  first: ListedSnapshot,
  planner: Planner<Report>,
): Promise<Planned<Report>> {
  const { request } = session;
  for (let snapshot = first; ; snapshot = await session.takeSnapshot()) {
    const planned = await planOn(snapshot, request, planner);
    const hasFiles = snapshot.all.length > 0;
    const claim = schemaClaim(snapshot.schema, schemaAfter(planned, request), hasFiles);
    if (!claim || isIdle(planned.plan, request)) return planned;
    const holds = awaitedLater(claimPlan(session, planned, claim));
    // A dataset's first files clash with no stored ones, and are written again if the claim fails.
    if (!hasFiles && planned.plan.isRepeatable && !planned.plan.isStreamed)
      return { ...planned, holds };
    if (await holds) return planned;
  }
}

/** Claims the plan's schema, and tells whether the plan still holds. */
async function claimPlan(
  session: WriteSession,
  { plan, snapshot }: Planned<unknown>,
  claim: SchemaClaim,
): Promise<boolean> {
  const state = await session.claimSchema(claim);
  const isOverwrite = session.request.operation.startsWith('overwrite');
  const keepsAppends = isOverwrite && plan.isStreamed === true;
  const harmless = claim.kind === 'extends' ? [claim.to, layoutOf(snapshot.schema)] : [];
  if (keepsAppends) harmless.push(claim.to);
  const news = state.commits.filter(({ id }) => !snapshot.view.before.committed.has(id));
  if (news.every(({ shape }) => harmless.some((layout) => shape.startsWith(layout)))) return true;
  // A new snapshot would hold rows that came after the input had started, and replace them.
  if (keepsAppends) throw appendedMeanwhile(snapshot.url);
  return false;
}

function appendedMeanwhile(url: string): DatasetError {
  return new DatasetError(
    'DATASET_CHANGED',
    `Rows with another schema were appended to ${url} while the input was being read.`,
    'Nothing was written. Run it again when the appends have stopped.',
    { details: { url } },
  );
}

async function run<Report>(
  { plan, snapshot }: Planned<Report>,
  request: WriteRequest,
  uploader: Uploader,
): Promise<{ report: Report; destination: HiveDestination }> {
  const destination = new HiveDestination(uploader, snapshot, plan.schema, request);
  const report = await plan.run(destination);
  refuseLinkedFolders(destination.removed, snapshot.url, request);
  request.signal?.throwIfAborted();
  return { report, destination };
}

/** Other programs count the files of a dead write until someone takes it back. */
async function clearDeadWrites({ dataset, request, state, transaction }: WriteSession) {
  const dead = state.openWrites.filter(
    ({ id, silentFor }) => id !== transaction.id && silentFor >= leaseMsOf(request),
  );
  await settleWrites(dataset.store, dead).catch((error) => {
    const message = `The files of a dead write could not be removed from ${dataset.store.url}.`;
    warn(request, 'CLEANUP_FAILED', `${message} ${messageOf(error)}`);
  });
}
