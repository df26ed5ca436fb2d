import { runPython } from '../python.ts';

/** One record's fields as text. */
export interface CopyRecord {
  readonly line: number;
  readonly fields: readonly (string | null)[];
}

/** A fault that Redshift writes to its view of load errors. */
export class LoadError extends Error {
  readonly line: number;
  readonly column: string;

  constructor(line: number, column: string, reason: string) {
    super(reason);
    this.line = line;
    this.column = column;
  }
}

const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\]\n]/g;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** A run of objects. Numbers become their own text, so that no digit is lost. */
function* jsonDocuments(text: string): Iterable<{ line: number; value: unknown }> {
  let [depth, start, line, firstLine] = [0, 0, 1, 1];
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token === '\n') line++;
    if ((token === '{' || token === '[') && depth++ === 0) [start, firstLine] = [index, line];
    if ((token !== '}' && token !== ']') || --depth > 0) continue;
    const quoted = text
      .slice(start, index + 1)
      .replace(STRING_OR_NUMBER, (part) => (part[0] === '"' ? part : `"${part}"`));
    try {
      yield { line: firstLine, value: JSON.parse(quoted) };
    } catch {
      throw new LoadError(firstLine, '', 'Invalid JSONPath format: Member is not an object');
    }
  }
  if (depth !== 0) throw new LoadError(firstLine, '', 'Invalid value');
}

export function jsonRecords(
  text: string,
  columns: readonly string[],
  mapping: string | readonly string[],
): CopyRecord[] {
  const paths = typeof mapping === 'string' ? columns.map((name) => [name]) : mapping.map(stepsOf);
  if (paths.length !== columns.length)
    throw new Error('Number of jsonpaths and the number of columns should match');
  return [...jsonDocuments(text)].map(({ line, value }) => {
    const lowered = Object.entries(Object(value)).map(([key, member]) => [
      key.toLowerCase(),
      member,
    ]);
    const document = mapping === 'auto ignorecase' ? Object.fromEntries(lowered) : value;
    const found = paths.map(
      (steps) => steps.reduce((inner, step) => Object(inner)[step], document) ?? null,
    );
    return {
      line,
      fields: found.map((one) =>
        one === null || typeof one === 'string' ? one : JSON.stringify(one),
      ),
    };
  });
}

function stepsOf(path: string): string[] {
  return [...path.matchAll(/\['(.*?)'\]|\[(\d+)\]/g)].map(([, name, index]) => name ?? index ?? '');
}

export interface CsvSettings {
  readonly delimiter: string;
  readonly skipped: number;
  readonly nullAs: string;
  readonly emptyAsNull: boolean;
}

export async function csvRecords(text: string, settings: CsvSettings): Promise<CopyRecord[]> {
  const script = `
    import csv, io
    reader = csv.reader(io.StringIO(args["text"], newline=""), delimiter=args["delimiter"])
    result = [{"line": reader.line_num, "fields": row} for row in reader]`;
  const records = await runPython<CopyRecord[]>(script, { text, delimiter: settings.delimiter });
  const isNull = (field: string | null) =>
    field === settings.nullAs || (settings.emptyAsNull && field === '');
  return records
    .slice(settings.skipped)
    .filter(({ fields }) => fields.length > 0)
    .map(({ line, fields }) => ({
      line,
      fields: fields.map((field) => (isNull(field) ? null : field)),
    }));
}

/** Columns go by position. */
export async function parquetRecords(bytes: Uint8Array): Promise<CopyRecord[]> {
  const script = `
    import base64, io, json, pyarrow.parquet as pq
    table = pq.ParquetFile(io.BytesIO(base64.b64decode(args))).read()
    text = lambda v: v if v is None else json.dumps(v, separators=(",", ":")) if isinstance(v, (list, dict)) else str(v)
    result = [[text(v) for v in row.values()] for row in table.to_pylist()]`;
  const rows = await runPython<(string | null)[][]>(script, Buffer.from(bytes).toString('base64'));
  return rows.map((fields, index) => ({ line: index + 1, fields }));
}
