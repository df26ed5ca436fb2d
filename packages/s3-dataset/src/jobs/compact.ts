import { checkOptions } from '@lakekit/metadata/internal/runtime';
import { preloadCodec } from '../codec/codec.ts';
import { PartitionNames } from '../format/partition-names.ts';
import { NO_COLUMNS } from '../format/table-schema.ts';
import { type CompactOptions, compactShape, targetBytesOf } from '../options.ts';
import { planCompaction } from '../rows/plan-compaction.ts';
import { selectForCompaction } from '../rows/select-files.ts';
import { Target } from '../rows/target.ts';
import type { DatasetUrl } from '../store/open.ts';
import { openTable } from './open-table.ts';
import { type ChangeReport, runChange } from './run-change.ts';

/** Joins the small files of each partition. The rows stay the same. */
export async function compactDataset(
  url: DatasetUrl,
  given?: CompactOptions,
): Promise<ChangeReport> {
  const options: CompactOptions = checkOptions(compactShape, given, 'compactDataset');
  if (options.engine) return (await import('./engine-jobs.ts')).compactOnEngine(url, options);
  const table = await openTable(url, options);
  preloadCodec(url, options);
  return runChange(table, { ...options, operation: 'compact' }, {}, async (snapshot) => {
    const stored = snapshot.schema ?? NO_COLUMNS;
    const schema = { ...stored, metadata: stored.metadata.fillNullTypes() };
    const chosen = snapshot.schema ? await selectForCompaction(snapshot, schema, options) : [];
    const names = new PartitionNames(schema, snapshot.url);
    const small = planCompaction(chosen, names, targetBytesOf(options));
    return {
      schema,
      isIdle: small.length === 0,
      isRepeatable: true,
      async run(destination) {
        const target = new Target(snapshot, schema, destination, options);
        await target.write([], { carried: target.carry(small) });
        return target.finish(small);
      },
    };
  });
}
