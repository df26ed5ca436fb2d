import { optionName } from '@lakekit/metadata/internal/runtime';
import { SMALL_FIELD_BYTES, viewOf } from '@lakekit/metadata/internal/sql';
import { describeTable, type Session } from '@lakekit/metadata/postgres';
import { identifier, join, literal, sql, sqlType, tableIdentifier } from '@lakekit/metadata/sql';
import { CsvOutput, csvChunks } from '../copy/csv-output.ts';
import { keptPositions } from '../copy/kept-fields.ts';
import { IngestError, show, storable } from '../errors.ts';
import type { RecordChunk } from '../infer/input-survey.ts';
import type { Reject } from '../infer/rejects.ts';
import type { Table } from '../plan/load-plan.ts';
import { COMMA, LF } from '../values/ascii.ts';

/** About what the load, the file and the line add to a record. */
const RAW_MARGIN = 40;

// docs/stored-formats.md describes these tables. Every later release must open them.
const RAW = {
  mark: 'pg-ingest raw records, format 1',
  option: 'rawTable',
  columns: { load_id: 'bigint', file: 'text', line: 'bigint', record: 'text', skipped: 'text' },
};
const REJECTS = {
  mark: 'pg-ingest rejects, format 1',
  option: 'table',
  columns: {
    load_id: 'bigint',
    file: 'text',
    line: 'bigint',
    column_name: 'text',
    value: 'text',
    reason: 'text',
    record: 'text',
  },
};

/** A table that the user has made with the same columns does too, as a partitioned one might be. */
async function ensureTable(
  session: Session,
  table: Table,
  form: typeof RAW | typeof REJECTS,
): Promise<string[]> {
  const names = Object.keys(form.columns);
  const existing = await describeTable(session, table);
  if (existing) {
    if (names.every((name) => existing.columns.some((column) => column.name === name)))
      return names;
    const problem = `${show(table.name)} exists, and is not a table of ${form.mark.split(',')[0]}.`;
    throw new IngestError(
      'TABLE_CONFLICT',
      problem,
      `Rename it, or name another with ${optionName(form.option)}.`,
    );
  }
  const columns = Object.entries(form.columns).map(
    ([name, type]) => sql`${identifier(name)} ${sqlType(type)}`,
  );
  await session.query(
    sql`create table ${tableIdentifier(table)} (${join(columns)});
      comment on table ${tableIdentifier(table)} is ${literal(form.mark)}`,
  );
  return names;
}

export async function ensureRawTable(session: Session, table: Table): Promise<void> {
  await ensureTable(session, table, RAW);
}

/** Keeps every record but the header, which the ledger has. Of `chosen` columns, it keeps only their fields. */
export async function keepRaw(
  session: Session,
  table: Table,
  loadId: number,
  chunks: AsyncIterable<RecordChunk>,
  chosen: readonly string[] | undefined,
): Promise<void> {
  const columns = Object.keys(RAW.columns);
  const csv = csvChunks(chunks, RAW_MARGIN, (chunk, out) =>
    writeRecords(loadId, chunk, keptPositions(chunk.file.source, chosen), out),
  );
  await session.copyIn({ table, columns, csvDelimiter: ',' }, csv);
}

function writeRecords(
  loadId: number,
  { file, rows }: RecordChunk,
  kept: readonly number[] | undefined,
  out: CsvOutput,
): void {
  const { records, nonRows } = rows;
  const { starts, ends, count } = records;
  const leading = viewOf(encodeValues([loadId, file.source.file.name]));
  let next = 0;
  for (let record = 0; record < count; record++) {
    const nonRow = nonRows[next]?.record === record ? nonRows[next++] : undefined;
    if (nonRow?.role === 'header') continue;
    out.plain(leading, 0, leading.byteLength);
    out.byte(COMMA);
    out.integer(records.lineOf(record));
    out.byte(COMMA);
    // A line that is not a whole row may have a left-out value in any place.
    if (kept)
      out.text(nonRow ? '' : kept.map((position) => asCsv(records.cell(record, position))).join());
    else if (nonRow) out.text(storable(records.textOf(record)));
    else out.quoted(records, starts[record] as number, ends[record] as number);
    out.byte(COMMA);
    if (nonRow?.role === 'skipped') out.text(nonRow.reason);
    out.byte(LF);
  }
}

function asCsv(value: string): string {
  return /[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}

export async function keepRejects(
  session: Session,
  table: Table,
  loadId: number,
  rejects: readonly Reject[],
): Promise<void> {
  const columns = await ensureTable(session, table, REJECTS);
  const lines = rejects.flatMap(({ file, line, column, value, reason, record }) => [
    encodeValues([loadId, file, line, column, value, reason, record]),
    Uint8Array.of(LF),
  ]);
  await session.copyIn({ table, columns, csvDelimiter: ',' }, [Buffer.concat(lines)]);
}

function encodeValues(values: readonly (string | number | null)[]): Buffer {
  const out = new CsvOutput(4 * SMALL_FIELD_BYTES);
  for (const [at, value] of values.entries()) {
    out.reserve(SMALL_FIELD_BYTES);
    if (at > 0) out.byte(COMMA);
    if (typeof value === 'number') out.integer(value);
    else if (value !== null) out.text(storable(value));
  }
  return out.finish();
}
