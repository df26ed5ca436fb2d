import { DatasetError } from '../errors.ts';
import type { WriteOptions } from '../options.ts';
import type { Dataset } from '../read/dataset.ts';
import type { View } from '../read/view.ts';
import { type Incoming, planSchema, type Stored } from './plan-schema.ts';
import type { Plan } from './session.ts';
import { type ChangeReport, intentOf, Target } from './target.ts';

/**
 * A write of no rows changes nothing, unless it is an overwrite or makes the dataset.
 *
 * @param fields What the job adds to the report.
 */
export function planEmptyWrite<Fields>(
  dataset: Dataset,
  view: View,
  stored: Stored | undefined,
  incoming: Incoming,
  options: WriteOptions,
  fields: Fields,
): Plan<Fields & ChangeReport> {
  const mode = options.mode ?? 'append';
  const hasRows = view.files.some(({ name }) => name?.origin !== 'z');
  if (mode === 'overwrite' && hasRows && !options.allowEmpty) {
    const problem = `The input has no rows, so the overwrite would empty ${dataset.store.url}.`;
    throw new DatasetError('INPUT_EMPTY', problem, 'Set allowEmpty if that is what you want.');
  }
  const hasColumns = incoming.metadata.columns.length > 0;
  const planned = hasColumns ? planSchema(incoming, stored, options) : undefined;
  const choices = mode === 'overwrite' ? [planned, stored?.metadata] : [stored?.metadata, planned];
  const metadata = choices.find(Boolean) ?? incoming.metadata;
  const isNew = !stored && hasColumns && metadata.partitions.length === 0;
  return {
    intent: intentOf(mode, stored, metadata),
    isIdle: !isNew && (mode !== 'overwrite' || view.files.length === 0),
    async run(destination) {
      const target = new Target(dataset, view, metadata, destination, options);
      const { dropped, report } = await target.finish(target.replacedFiles());
      return { dropped, report: { ...fields, ...report } };
    },
  };
}
