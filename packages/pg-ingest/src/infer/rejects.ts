import { optionName } from '@lakekit/metadata/internal/runtime';
import { excerpt, IngestError, show } from '../errors.ts';
import type { NonRow, Rows } from '../read/rows.ts';
import type { SurveyedFile } from './input-survey.ts';

/** A row that was not loaded. */
export interface Reject {
  readonly file: string;
  readonly line: number;
  readonly column: string | null;
  readonly value: string | null;
  readonly reason: string;
  /** As it stands in the file. */
  readonly record: string;
}

export interface NumberedReject extends Reject {
  /** The line plus its file's offset. */
  readonly row: number;
  /** Whether its key could be read, so that it is not taken for a row that the file lacks. */
  readonly hasKey: boolean;
  readonly remedy?: string | undefined;
  /** Set if its values fit their types, and a constraint or a trigger refused it. */
  readonly breaksRule?: boolean;
}

/** The bad rows of a load. One too many is an error. */
export class Rejects {
  readonly max: number;
  #all: NumberedReject[] = [];

  constructor(max: number) {
    this.max = max;
  }

  get all(): readonly NumberedReject[] {
    return this.#all;
  }

  /** How many more it takes without an error. */
  get room(): number {
    return this.max - this.#all.length;
  }

  add(reject: NumberedReject): void {
    if (this.#all.push(reject) > this.max) throw this.#tooMany(reject);
  }

  /** Forgets them, for a pass that will meet them again. */
  clear(): void {
    this.#all = [];
  }

  /** If the type or the notation is what is wrong, leaving rows out would lose good ones. */
  #adviceOn({ column, value, breaksRule }: NumberedReject): string {
    if (this.max > 0) return `Correct them, or raise ${optionName('maxRejects')}.`;
    if (column === null || !value || breaksRule)
      return `Correct it, or leave out bad rows with ${optionName('maxRejects')}.`;
    return `Correct the value, or give the column a type that holds it. If it means "no value", pass ${optionName('null', excerpt(value))}.`;
  }

  #tooMany(reject: NumberedReject): IngestError {
    const { file, line, column, value, remedy } = reject;
    const limit = this.max > 0 ? `More than ${this.max} rows are bad. One too many is ` : '';
    return new IngestError(
      'ROW_INVALID',
      limit + describeReject(reject),
      [this.#adviceOn(reject), remedy ?? ''].join(' ').trim(),
      { details: { file, line, column, value } },
    );
  }
}

export function describeReject({ file, line, column, value, reason, record }: Reject): string {
  const place = `${file}, line ${line}`;
  if (column === null) return `${place}: the row ${reason}: ${show(record)}.`;
  return `${place}, column ${show(column)}: ${value ? show(value) : 'an empty value'} ${reason}.`;
}

export function badRecord(
  { source, lineOffset }: Pick<SurveyedFile, 'source' | 'lineOffset'>,
  { records, file }: Rows,
  { record, reason, column, remedy }: Extract<NonRow, { role: 'bad' }>,
): NumberedReject {
  const line = records.lineOf(record);
  const isNamed = column !== undefined && column >= 0;
  return {
    file,
    line,
    column: isNamed ? source.headers[column] || `column_${column + 1}` : null,
    value: isNamed ? records.cell(record, column) : null,
    reason,
    record: records.textOf(record),
    row: lineOffset + line,
    hasKey: false,
    remedy,
  };
}
