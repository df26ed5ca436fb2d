import { identifier, identifiers, type Sql, sql } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { landingTable } from '../model/tables.ts';
import { namesOf, type Source } from '../model/warehouse.ts';
import { createWorkTable } from './ddl.ts';
import { amongIds } from './expressions.ts';
import type { LoadedFile } from './files.ts';
import { analyze, drop, type PlanContext, type Step, tableIn, workTable } from './step.ts';

/** What one run does to a landing table. */
export interface Delta {
  readonly source: Source;
  /** Whether all that is built on it is built anew, so that no note of the changes is needed. */
  readonly isWhole: boolean;
  /** Whether the work table `newRows` exists. */
  readonly isChanged: boolean;
  /** Whether the work table `goneRows` exists too. */
  readonly hasGoneRows: boolean;
  /** Every earlier row has a lower file id. */
  readonly firstNewId: number;
  /** The source's records in `dwh_files`, once the run's files have landed. */
  readonly files: readonly LoadedFile[];
}

export const newRows = ({ name }: Source) => identifier(`_new_${name}`);
export const goneRows = ({ name }: Source) => identifier(`_gone_${name}`);

export function hasChanges(delta: Delta): boolean {
  return delta.isWhole || delta.isChanged;
}

export function changedRows({ source, hasGoneRows }: Delta): Sql {
  if (!hasGoneRows) return newRows(source);
  const columns = identifiers(namesOf(source.columns));
  return sql`(select ${columns} from ${newRows(source)} union all select ${columns} from ${goneRows(source)})`;
}

/** The rows that landed before this run and stay. */
export function earlierRows(context: PlanContext, { source, firstNewId }: Delta): Sql {
  const landing = tableIn(context, source.table);
  return sql`(select * from ${landing} where ${identifier(FILE_ID)} < ${firstNewId})`;
}

/** The table that the new files are copied into. */
export function copyTarget(context: PlanContext, { source, isWhole }: Delta) {
  return isWhole ? { schema: context.schema, name: source.table } : { name: `_new_${source.name}` };
}

export function beforeCopy({ dialect }: PlanContext, { source, isWhole }: Delta): Step[] {
  return isWhole ? [] : [createWorkTable(newRows(source), landingTable(source).columns, dialect)];
}

/** @param goneIds The ids of the files whose rows go. */
export function afterCopy(
  context: PlanContext,
  { source, isWhole }: Delta,
  goneIds: readonly number[],
): Step[] {
  const landing = tableIn(context, source.table);
  const steps: Step[] = [];
  if (goneIds.length > 0) {
    const gone = sql`from ${landing} where ${amongIds(FILE_ID, goneIds)}`;
    if (!isWhole) steps.push(...workTable(goneRows(source), sql`select * ${gone}`));
    steps.push({ sql: sql`delete ${gone}`, counter: 'deleted' });
  }
  if (isWhole) return [...steps, analyze(landing)];
  const columns = identifiers(namesOf(landingTable(source).columns));
  const append = sql`insert into ${landing} (${columns})\nselect ${columns} from ${newRows(source)}`;
  return [...steps, { sql: append }, analyze(newRows(source))];
}

export function dropWorkTables({ source, isWhole, isChanged, hasGoneRows }: Delta): Step[] {
  if (isWhole || !isChanged) return [];
  return [newRows(source), ...(hasGoneRows ? [goneRows(source)] : [])].map(drop);
}
