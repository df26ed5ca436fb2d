import { type Column, Metadata, type MetadataLike } from '@lakekit/metadata';
import { type TableInput, type TableSource, toTableSource } from '@lakekit/metadata/arrow';
import {
  readNotes,
  refuseLostOffsets,
  refuseNarrowFile,
  type ScanNotes,
  withNotes,
} from '@lakekit/metadata/internal/schema';
import type { Session } from '@lakekit/metadata/postgres';
import { fromSqlType, sourceToCopyText, toSqlType } from '@lakekit/metadata/sql';
import type { Scratch } from '../input/scratch.ts';
import type { Target } from '../plan/load-plan.ts';
import type { Choice } from '../plan/settings.ts';
import type { Layout } from '../read/layout.ts';
import { readRows } from '../read/rows.ts';
import type { Source } from '../read/source.ts';
import { findKnownTypes } from '../store/database.ts';

const NAME = 'input';

/** An input that is a table, and has been read to its end. */
export interface TableInputSource {
  /** Only of one that came with a schema of its own. */
  readonly schema: Metadata | undefined;
  /** The database decides whether the types that the columns once had can be used. */
  toSource(session: Session, target: Target, choice: Choice): Promise<Source>;
}

/**
 * Arrow data or plain objects, spooled as COPY text so that they get the checks that files get.
 * Each line starts with its number, so that a row of empty strings is not a blank line.
 */
export async function openTable(
  input: TableInput,
  options: {
    readonly metadata: MetadataLike | undefined;
    readonly signal: AbortSignal | undefined;
  },
  scratch: Scratch,
): Promise<TableInputSource> {
  const table = await toTableSource(input, options);
  const hasSchema = 'batches' in Object(input) && 'metadata' in Object(input);
  // A given schema takes the place of the input's own, but what the scan noted still holds.
  const notes = readNotes(
    hasSchema ? Metadata.from((input as TableSource).metadata) : table.metadata,
  );
  const text = sourceToCopyText(table, {
    numbered: true,
    listsAsJson: (column) => formerTypeOf(column) !== 'bytea[]',
  });
  const file = { ...(await scratch.keep(text, NAME, options.signal)), encoding: undefined };
  const { columns, columnNames } = table.metadata;
  for (const { name, dataType } of columns) refuseLostOffsets(notes, name, dataType);
  const layout: Layout = {
    dialect: { delimiter: '\t', quote: null, backslash: true, trim: false },
    header: undefined,
    dataLine: 1,
    names: ['', ...columnNames],
    minWidth: columns.length + 1,
    kinds: [],
    footer: 0,
    nulls: [],
  };
  const toSource: TableInputSource['toSource'] = async (session, target, choice) => {
    const leftOut = columnsToLeaveOut(notes, target, choice);
    const known = await findKnownTypes(
      session,
      columns.flatMap((column) => formerTypeOf(column) ?? []),
    );
    const types = columns.map((column) => sqlTypeOf(column, known));
    return {
      file,
      format: 'table',
      headers: [null, ...columnNames.map((name) => (leftOut.includes(name) ? null : name))],
      rows: (pass) => readRows(file, layout, pass),
      isUnordered: notes.isUnordered,
      typeOf: (position) => types[position - 1],
      exactNames: new Set(columns.filter(hasFormerName).map(({ name }) => name)),
    };
  };
  return {
    schema: hasSchema ? withNotes(table.metadata, notes) : undefined,
    toSource,
  };
}

/** The nulls that a scan gives for a column which its input lacks must not replace stored values. */
function columnsToLeaveOut(notes: ScanNotes, target: Target, choice: Choice): readonly string[] {
  if (choice.mode !== 'keyed') return [];
  if (choice.settings.onChange !== 'ignore') refuseNarrowFile(notes);
  return target.existing ? (notes.absent ?? []) : [];
}

function sqlTypeOf(column: Column, known: ReadonlySet<string>): string {
  const former = formerTypeOf(column);
  if (former !== undefined && known.has(former)) return former;
  // In JSON the items of a binary list are base64, which bytea[] would take for the bytes.
  return toSqlType(column.dataType, 'postgres', column.maxLength).replace('bytea[]', 'jsonb');
}

/** Whether `scanQuery` noted that a table's column had this name, such as `createdAt`. */
function hasFormerName({ postgres_name: former, name }: Column): boolean {
  return former === name;
}

/** The type that `scanQuery` noted, unless the column has been given another since. */
function formerTypeOf({ postgres_type: type, dataType }: Column): string | undefined {
  if (typeof type !== 'string') return undefined;
  const read = fromSqlType(type === 'box[]' ? 'text' : type);
  return toSqlType(read, 'postgres') === toSqlType(dataType, 'postgres') ? type : undefined;
}
