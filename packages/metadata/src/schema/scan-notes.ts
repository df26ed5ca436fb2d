import { MetadataError } from '../errors.ts';
import type { DataType } from '../types/data-type.ts';
import type { Metadata } from './metadata.ts';

/** What a scan tells a write that takes its rows. It travels in the schema, through a pipe too. */
export interface ScanNotes {
  /** Whether a row may come before one that was written earlier. */
  readonly isUnordered?: boolean | undefined;
  /** The columns that are null only because the input lacks them. */
  readonly absent?: readonly string[] | undefined;
  /** The timestamp columns whose text had offsets other than zero, so UTC is not their wall clock. */
  readonly withOffsets?: readonly string[] | undefined;
  /** A file that lacks a column which a file before it has. */
  readonly narrowFile?: { readonly name: string; readonly column: string } | undefined;
}

const NOTES_KEY = 'lakekit_scan';
const UTC_NAME = /^(?:(?:Etc\/)?(?:UTC|GMT)|[+-]00:00)$/i;
/** How a column's description ends if its numbers had a currency symbol. */
const CURRENCY_ENDING = /(?:^|\()in ([A-Z]{0,2}\p{Sc})\)?$/u;

/** Adds to the notes that the schema has. A package may keep notes of its own among them. */
export function withNotes<Notes extends ScanNotes>(metadata: Metadata, notes: Notes): Metadata {
  const given = Object.entries(notes).filter(([, value]) => value !== undefined);
  if (given.length === 0) return metadata;
  return metadata.with({
    [NOTES_KEY]: { ...writtenNotes(metadata), ...Object.fromEntries(given) },
  });
}

/** A column in a zone other than UTC has offsets too, with no note to say so. */
export function readNotes(metadata: Metadata): ScanNotes {
  const notes = writtenNotes(metadata);
  const local = metadata.columns.filter(({ dataType }) => hasLocalZone(dataType));
  if (local.length === 0) return notes;
  return {
    ...notes,
    withOffsets: [...(notes.withOffsets ?? []), ...local.map(({ name }) => name)],
  };
}

export function hasLocalZone(type: DataType): boolean {
  return type.kind === 'timestamp' && type.zone !== undefined && !UTC_NAME.test(type.zone);
}

function writtenNotes(metadata: Metadata): ScanNotes {
  return (metadata.toDict()[NOTES_KEY] as ScanNotes | undefined) ?? {};
}

export function withoutNotes(metadata: Metadata): Metadata {
  return metadata.with({ [NOTES_KEY]: undefined });
}

/** In a type with no zone, `10:00+02:00` would stand as 08:00 beside local times. */
export function refuseLostOffsets({ withOffsets }: ScanNotes, name: string, to: DataType): void {
  const hasNoZone = to.kind === 'date' || (to.kind === 'timestamp' && to.zone === undefined);
  if (!hasNoZone || !withOffsets?.includes(name)) return;
  throw new MetadataError(
    'SCHEMA_MISMATCH',
    `The input's column "${name}" has times with an offset, which a ${to.kind} with no zone would drop.`,
    'Write them to a column with a zone, or export them as local times with no offset.',
    { details: { column: name } },
  );
}

/** Call it in a write where a later row of a key replaces an earlier one. */
export function refuseNarrowFile({ narrowFile }: ScanNotes): void {
  if (!narrowFile) return;
  const { name, column } = narrowFile;
  throw new MetadataError(
    'SCHEMA_MISMATCH',
    `${name} lacks the column "${column}", which a file before it has, so its rows would clear that column.`,
    'Scan and write the files one by one.',
    { details: { column } },
  );
}

export function currencyIn(description: string | null | undefined): string | undefined {
  return CURRENCY_ENDING.exec(description ?? '')?.[1];
}
