import { describeTable, type Session } from '@lakekit/metadata/postgres';
import {
  CopyOutput,
  identifier,
  join,
  literal,
  SMALL_FIELD_BYTES,
  sql,
  sqlType,
  tableIdentifier,
} from '@lakekit/metadata/sql';
import { IngestError, show, storable } from '../errors.ts';
import type { SurveyedFile } from '../infer/survey.ts';
import { coalesce, writeNull } from '../load/encode.ts';
import type { Reject } from '../load/rejects.ts';
import type { Table } from '../plan/plan.ts';
import { LF, TAB } from '../read/ascii.ts';
import type { PassOptions } from '../read/file.ts';
import type { Rows } from '../read/rows.ts';

// docs/stored-formats.md describes these tables. Every later release must open them.
const RAW = {
  mark: 'pg-ingest raw records, format 1',
  option: '--raw-table',
  columns: { load_id: 'bigint', file: 'text', line: 'bigint', record: 'text', skipped: 'text' },
};
const REJECTS = {
  mark: 'pg-ingest rejects, format 1',
  option: '--table',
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
    throw new IngestError('TABLE_CONFLICT', problem, `Rename it, or pass another ${form.option}.`);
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

/** Keeps every record but the header, which the ledger has. */
export async function keepRaw(
  session: Session,
  table: Table,
  loadId: number,
  files: readonly SurveyedFile[],
  pass: PassOptions,
): Promise<void> {
  const columns = await ensureTable(session, table, RAW);
  async function* chunks() {
    for (const { source } of files) {
      const prefix = encodeLine([String(loadId), source.file.name, '']).subarray(0, -1);
      for await (const rows of source.rows(pass)) yield encodeRecords(rows, prefix);
    }
  }
  await session.copyIn({ table, columns }, coalesce(chunks()));
}

function encodeRecords({ records, asides }: Rows, prefix: Buffer): Buffer {
  const { bytes, starts, ends, count } = records;
  const out = new CopyOutput(
    (ends[count - 1] ?? 0) + count * (prefix.length + 14) + SMALL_FIELD_BYTES,
  );
  let next = 0;
  for (let record = 0; record < count; record++) {
    const aside = asides[next]?.record === record ? asides[next++] : undefined;
    if (aside?.role === 'header') continue;
    out.reserve(prefix.length + SMALL_FIELD_BYTES);
    for (let at = 0; at < prefix.length; at++) out.byte(prefix[at] as number);
    out.integer(records.lineOf(record));
    out.byte(TAB);
    if (aside) out.text(storable(records.textOf(record)));
    else out.escaped(bytes, starts[record] as number, ends[record] as number);
    out.byte(TAB);
    if (aside?.role === 'skipped') out.text(aside.reason);
    else writeNull(out);
    out.byte(LF);
  }
  return out.finish();
}

export async function keepRejects(
  session: Session,
  table: Table,
  loadId: number,
  rejects: readonly Reject[],
): Promise<void> {
  const columns = await ensureTable(session, table, REJECTS);
  const lines = rejects.map(({ file, line, column, value, reason, record }) =>
    encodeLine([String(loadId), file, String(line), column, value, reason, record]),
  );
  await session.copyIn({ table, columns }, [Buffer.concat(lines)]);
}

function encodeLine(values: readonly (string | null)[]): Buffer {
  const out = new CopyOutput(SMALL_FIELD_BYTES);
  for (const [at, value] of values.entries()) {
    if (value === null) writeNull(out);
    else out.text(storable(value));
    out.byte(at === values.length - 1 ? LF : TAB);
  }
  return out.finish();
}
