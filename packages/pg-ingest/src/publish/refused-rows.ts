import { optionName } from '@lakekit/metadata/internal/runtime';
import { type ServerReport, serverReportOf } from '@lakekit/metadata/postgres';
import { identifier, type Sql, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { copyDelimiter, encodeRows } from '../copy/encode.ts';
import type { Column } from '../plan/columns.ts';
import type { Table } from '../plan/load-plan.ts';
import { fitName } from '../values/names.ts';
import type { LoadJob } from './job.ts';
import { ROW } from './staging.ts';

/** Bad data, a constraint, a check option, a trigger's `raise`, and a value too large to index. */
const ROW_ERROR = /^(?:22|23|44|P0|54000)/;
const DATA_EXCEPTION = '22';

export function isRowError(error: unknown): boolean {
  const report = serverReportOf(error);
  return report !== undefined && ROW_ERROR.test(report.sqlState) && !isRowTooBig(error);
}

/** A row's values that can't be moved out of line must fit one page of 8 kB. */
export function isRowTooBig(error: unknown): boolean {
  const report = serverReportOf(error);
  return report?.sqlState === '54000' && /\b8160\b/.test(report.message);
}

interface Refusal {
  readonly row: number;
  readonly report: ServerReport;
}

export interface Attempt {
  /** The table whose rows the statement reads, as `s`. */
  readonly from: Table;
  /** Makes the statement for the rows that meet a condition. */
  readonly statement: (rows: Sql) => Sql;
  /** The column to blame, if the statement is about one. */
  readonly column?: Column | undefined;
  readonly isKnownToFail?: boolean | undefined;
}

/**
 * Runs a statement on all staged rows. If the database refuses it, it is run on halves, and halves
 * of those, until each bad row stands alone and is rejected.
 */
export async function applyToRows(
  job: LoadJob,
  attempt: Attempt,
): Promise<{ count: number; refused: number[] }> {
  const { transaction, rejects } = job;
  const refusals: Refusal[] = [];
  let count = 0;
  const run = (rows: Sql) =>
    transaction
      .savepoint(() => transaction.query(attempt.statement(rows)))
      .then(
        ({ rowCount }) => {
          count += rowCount;
        },
        (error) =>
          isRowError(error) ? (serverReportOf(error) as ServerReport) : Promise.reject(error),
      );
  /** Gives whether any row was refused. A range that is known to fail is split with no attempt. */
  const bisect = async (first: number, last: number, isKnownToFail: boolean): Promise<boolean> => {
    if (first > last || refusals.length > rejects.room) return false;
    if (!isKnownToFail || first === last) {
      const report = await run(sql`s.${ROW} between ${first} and ${last}`);
      if (!report) return false;
      if (first === last) {
        refusals.push({ row: first, report });
        return true;
      }
    }
    const middle = Math.floor((first + last) / 2);
    const hasFailed = await bisect(first, middle, false);
    await bisect(middle + 1, last, !hasFailed);
    return true;
  };
  if (attempt.isKnownToFail || (await run(sql`s.${ROW} > 0`))) {
    // What fails with no rows at all, such as a statement trigger, is no row's fault.
    await transaction.query(attempt.statement(sql`false`));
    const index = identifier(fitName(attempt.from.name, '_row'));
    await transaction.query(
      sql`create index if not exists ${index} on ${tableIdentifier(attempt.from)} (${ROW})`,
    );
    const last = job.files.at(-1);
    await bisect(1, last ? last.lineOffset + last.lastLine : 0, true);
    await rejectAll(job, refusals, attempt.column);
  }
  return { count, refused: refusals.map(({ row }) => row) };
}

/**
 * Fails a load that allows no bad row, if the error of its one COPY tells which row it was. It
 * returns if the row is still to be found, as for a foreign key, which is checked after the last row.
 */
export async function failAtCopiedRow(job: LoadJob, error: unknown): Promise<void> {
  const report = serverReportOf(error);
  if (!report?.copyLine || job.rejects.max > 0) return;
  const row = await findCopiedRow(job, report.copyLine);
  if (row !== undefined) await rejectAll(job, [{ row, report }], undefined);
}

/** Encodes the rows again, each with its number at its end, up to that line of the COPY. */
async function findCopiedRow(job: LoadJob, copyLine: number): Promise<number | undefined> {
  const encoding = {
    delimiter: copyDelimiter(job.files),
    isNumbered: true,
    rejects: job.rejects,
    keys: undefined,
  };
  let passed = 0;
  for await (const chunk of encodeRows(job.read(), job.plan, encoding)) {
    const lines = Buffer.from(chunk).toString('latin1').split('\n').slice(0, -1);
    if (passed === 0 && !isWholeRow(lines[0] ?? '')) return undefined;
    const line = lines[copyLine - passed - 1];
    if (line !== undefined) return Number(line.slice(line.lastIndexOf(encoding.delimiter) + 1));
    passed += lines.length;
  }
  return undefined;
}

/** The server counts the line feeds inside quotes too, but in the first row the carriage returns instead. */
function isWholeRow(line: string): boolean {
  return line.split('"').length % 2 === 1 && !line.includes('\r');
}

/** Finds the refused rows in their files again, for their text and values. */
async function rejectAll(
  job: LoadJob,
  refusals: readonly Refusal[],
  blamed: Column | undefined,
): Promise<void> {
  const culprits = new Map<string, readonly Column[]>();
  const waiting = new Map(refusals.map(({ row, report }) => [row, report]));
  for (const { source, lineOffset, positions } of job.files) {
    for await (const { records, data, count } of source.rows({ signal: job.options.signal })) {
      if (waiting.size === 0) return;
      for (const record of data.subarray(0, count)) {
        const line = records.lineOf(record);
        const report = waiting.get(lineOffset + line);
        if (!report) continue;
        waiting.delete(lineOffset + line);
        const cause = `${report.column} ${report.constraint}`;
        const columns = blamed
          ? [blamed]
          : (culprits.get(cause) ?? (await findCulprits(job, report)));
        culprits.set(cause, columns);
        const values = columns.map(({ field }) =>
          records.cell(record, positions.get(field.profile) ?? Infinity),
        );
        job.rejects.add({
          file: source.file.name,
          line,
          column: columns.length > 0 ? columns.map(({ name }) => name).join(', ') : null,
          value: columns.length > 0 ? values.join(', ') : null,
          reason: `was refused by the database (${report.message})`,
          record: records.textOf(record),
          row: lineOffset + line,
          hasKey: !blamed || !job.plan.key.includes(blamed),
          breaksRule: !blamed && !report.sqlState.startsWith(DATA_EXCEPTION),
          remedy:
            report.sqlState === '23505' && job.plan.mode === 'append'
              ? `To update rows by key, pass ${optionName('key')}.`
              : undefined,
        });
      }
    }
  }
}

/** The input's columns that a constraint, a unique index or a domain is about. */
async function findCulprits(
  { transaction, plan }: LoadJob,
  report: ServerReport,
): Promise<Column[]> {
  const name = report.constraint ?? null;
  const { rows } = await transaction.query<{ name: string }>(
    sql`select a.attname as name from pg_attribute a
      where a.attrelid = to_regclass(${identifier(plan.target.schema, plan.target.name).toText()})
        and (a.attname = ${report.column ?? null}
          or exists (select from pg_constraint c where c.conname = ${name}
            and (c.contypid = a.atttypid or c.conrelid = a.attrelid and a.attnum = any (c.conkey)))
          or exists (select from pg_index i join pg_class x on x.oid = i.indexrelid
            where x.relname = ${name} and i.indrelid = a.attrelid and a.attnum = any (i.indkey)))`,
  );
  return plan.columns.filter((column) => rows.some((row) => row.name === column.name));
}
