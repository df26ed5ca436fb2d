import { identifier, type Sql } from '@lakekit/metadata/sql';
import { FILE_ORDER_TABLE } from '../model/tables.ts';
import type { Source } from '../model/warehouse.ts';
import { insertRows } from './control.ts';
import { createWorkTable } from './ddl.ts';
import { inPathOrder, isForgotten, isPassed, type LoadedFile } from './files.ts';
import type { Delta } from './landing.ts';
import { analyze, type PlanContext, type Step } from './step.ts';

/** A work table with the rank of each of the source's files. The higher rank wins a tie. */
export const fileOrder = ({ name }: Source): Sql => identifier(`_order_${name}`);

/** Ranks a source's files by path. Rows that came without a path follow, in order of arrival. */
export function rankFiles({ dialect }: PlanContext, { source, files }: Delta): Step[] {
  const loaded = files.filter((file) => !isForgotten(file)).sort((a, b) => a.id - b.id);
  const hasPath = (file: LoadedFile) => !isPassed(file) && !file.url.startsWith('table:');
  const ordered = [
    ...inPathOrder(loaded.filter(hasPath)),
    ...loaded.filter((file) => !hasPath(file)),
  ];
  // The files of one COPY share an id, which gets the rank of the last of them.
  const ranks = new Map(ordered.map(({ id }, slot) => [id, slot + 1]));
  const table = fileOrder(source);
  return [
    createWorkTable(table, FILE_ORDER_TABLE.columns, dialect),
    ...insertRows(table, FILE_ORDER_TABLE, [...ranks]),
    analyze(table),
  ];
}
