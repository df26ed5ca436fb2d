import type { Column, Metadata } from '@lakekit/metadata';
import { type Row, rowsFromSource, type TableSource } from '@lakekit/metadata/arrow';

/** What the demo makes of a table that it has never seen. */
export interface Profile {
  readonly metadata: Metadata;
  /** The first column that identifies a row, if any does. */
  readonly key: string | undefined;
  /** The first column with a few short values, if there is one. */
  readonly partition: string | undefined;
  /** A few of the rows, with the `changed` column of other rows. */
  readonly update: readonly Row[];
  readonly changed: string | undefined;
}

const MAX_PARTITIONS = 50;
const MAX_FOLDER_LENGTH = 40;
const UPDATED_ROWS = 5;

export async function profile(source: TableSource): Promise<Profile> {
  const { metadata } = source;
  const candidates = metadata.columns.filter(isDiscrete).map(({ name }) => name);
  const keys = new Map(candidates.map((name) => [name, new Set<string>()]));
  const partitions = new Map(candidates.map((name) => [name, new Set<string>()]));
  const head: Row[] = [];
  for await (const row of rowsFromSource(source)) {
    if (head.length <= UPDATED_ROWS) head.push(row);
    for (const [name, seen] of keys) {
      if (row[name] === null || seen.size === seen.add(String(row[name])).size) keys.delete(name);
    }
    for (const [name, seen] of partitions) {
      if (!suitsFolder(row[name]) || seen.add(String(row[name])).size > MAX_PARTITIONS) {
        partitions.delete(name);
      }
    }
  }
  const [key] = keys.keys();
  const others = metadata.columnNames.filter((name) => name !== key);
  const varied = others.filter((name) => (partitions.get(name)?.size ?? 0) > 1);
  const partition = metadata.columns.length > 1 ? varied[0] : undefined;
  const changed = others.findLast((name) => name !== partition);
  return { metadata, key, partition, changed, update: makeUpdate(head, changed) };
}

function isDiscrete({ dataType }: Column): boolean {
  return ['int', 'string', 'date', 'bool'].includes(dataType.kind);
}

function suitsFolder(value: unknown): boolean {
  return typeof value !== 'string' || (value !== '' && value.length <= MAX_FOLDER_LENGTH);
}

function makeUpdate(head: readonly Row[], changed: string | undefined): Row[] {
  return head.slice(0, UPDATED_ROWS).map((row, index) => {
    const neighbour = head[(index + 1) % head.length] ?? row;
    return changed === undefined ? row : { ...row, [changed]: neighbour[changed] };
  });
}
