import { isLakekitError } from '@lakekit/metadata';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { IngestError, showAll } from '../errors.ts';
import { DELIMITED_NAME, JSON_LINES_NAME, JSON_NAME } from '../input/formats.ts';
import { JsonSplitter } from '../input/json-document.ts';
import { readText, type TextFile } from '../input/lines.ts';
import type { Scratch } from '../input/scratch.ts';
import type { ReadOptions } from './options.ts';

const START_BYTES = 4096;
const OBJECT_START = /^\s*\{\s*"/;
/** `[id],[name]` is a header. */
const ARRAY_START = /^\s*\[\s*(?:\{\s*["}]|\]\s*$)/;

/** By the options, else by its name, else by how it starts. */
export async function isJson(file: TextFile, { format, records }: ReadOptions): Promise<boolean> {
  if (format) return format !== 'csv';
  if (JSON_NAME.test(file.name)) return true;
  if (DELIMITED_NAME.test(file.name) && records === undefined) return false;
  const start = await startOf(file);
  if (DELIMITED_NAME.test(file.name) && !/^\s*[[{]/.test(start)) {
    const problem = `${optionName('records', records)} is for JSON documents, and ${file.name} is not one.`;
    throw new IngestError('OPTION_INVALID', problem, 'Name the document, or leave the option out.');
  }
  return OBJECT_START.test(start) || ARRAY_START.test(start) || records !== undefined;
}

/** The file itself if it is JSON Lines. Of a document, a copy that has only its records. */
export async function toJsonLines(
  file: TextFile,
  options: ReadOptions,
  scratch: Scratch,
): Promise<TextFile> {
  const path = await findRecords(file, options);
  if (path === undefined) return file;
  const lines = await scratch.keep(splitDocument(file, path, options), file.name, options.signal);
  return { ...lines, origin: file.origin, encoding: undefined, records: path };
}

async function findRecords(file: TextFile, options: ReadOptions): Promise<string | undefined> {
  // People write paths as jq and JSONPath do.
  if (options.records !== undefined) return options.records.replace(/^\$?(?:\.|$)|\[\*?\]$/g, '');
  const start = await startOf(file);
  const isLines = options.format ? options.format === 'jsonl' : JSON_LINES_NAME.test(file.name);
  if ((isLines ? ARRAY_START : /^\s*\[/).test(start)) return '';
  const mayWrap = start.length === START_BYTES || start.includes('[');
  if (!isLines && mayWrap) await refuseWrappedRecords(file, options);
  return undefined;
}

async function startOf(file: TextFile): Promise<string> {
  for await (const text of readText(file, {})) return text.toString('latin1', 0, START_BYTES);
  return '';
}

async function* splitDocument(file: TextFile, path: string, { signal }: ReadOptions) {
  const splitter = new JsonSplitter(file.name, path);
  for await (const text of readText(file, { signal })) yield splitter.push(text);
  splitter.end();
  if (splitter.documents > 0) return;
  const remedy = 'Check the export that made it.';
  throw new IngestError('FILE_EMPTY', `${file.name} is empty.`, remedy);
}

/** A lone object with an array of objects in it may be one record, or a wrapper around many. */
async function refuseWrappedRecords(file: TextFile, { signal }: ReadOptions): Promise<void> {
  const splitter = new JsonSplitter(file.name, undefined);
  try {
    for await (const text of readText(file, { signal })) {
      splitter.push(text);
      if (splitter.documents > 1) return;
    }
  } catch (error) {
    // The reader of the records describes broken syntax, and may be told to pass over it.
    if (isLakekitError(error)) return;
    throw error;
  }
  const paths = [...splitter.candidates];
  if (paths[0] === undefined) return;
  throw new IngestError(
    'LAYOUT_AMBIGUOUS',
    `${file.name} is one JSON object, with an array of records at ${showAll(paths)}.`,
    `Pass ${optionName('records', paths[0])} for a row from each of those, or ` +
      `${optionName('format', 'jsonl')} if the object is one row.`,
    { details: { file: file.name } },
  );
}
