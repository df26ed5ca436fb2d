import { optionName, readAhead } from '@lakekit/metadata/internal/runtime';
import { IngestError } from '../errors.ts';
import type { InputEntry } from '../input/entry.ts';
import type { InputFile } from '../input/file.ts';
import { isZip, refuseForeignFormat } from '../input/formats.ts';
import type { TextFile } from '../input/lines.ts';
import type { Scratch } from '../input/scratch.ts';
import { isJson, toJsonLines } from './json-files.ts';
import type { ReadOptions } from './options.ts';
import { openDelimited, type Source } from './source.ts';

const PARALLEL_DOWNLOADS = 8;

/** The files of one load, which are all delimited text or all JSON Lines. */
export interface OpenFiles {
  readonly format: 'csv' | 'jsonl';
  readonly files: readonly TextFile[];
}

export async function sourcesOf({ format, files }: OpenFiles, options: ReadOptions) {
  if (format === 'jsonl') return (await import('./json-lines.ts')).openJsonLines(files);
  const sources: Source[] = [];
  for (const file of files) sources.push(await openDelimited(file, options));
  return sources;
}

/** Downloads and unpacks the entries. A sheet becomes delimited text, and a document JSON Lines. */
export async function openFiles(
  entries: readonly InputEntry[],
  options: ReadOptions,
  scratch: Scratch,
): Promise<OpenFiles> {
  const delimited: TextFile[] = [];
  const json: TextFile[] = [];
  for await (const file of openTexts(entries, options, scratch)) {
    const isDelimited = file.sheet !== undefined || !(await isJson(file, options));
    if (isDelimited) delimited.push(file);
    else json.push(await toJsonLines(file, options, scratch));
  }
  if (delimited[0] && json[0]) {
    const problem = `${delimited[0].name} and ${json[0].name} are not of the same format.`;
    const remedy = `Load them one by one, or pass ${optionName('format')}.`;
    throw new IngestError('OPTION_INVALID', problem, remedy);
  }
  return json[0] ? { format: 'jsonl', files: json } : { format: 'csv', files: delimited };
}

/** A folder may mix workbooks with other files, but an input with none is not the one that was meant. */
export function refuseUnusedSheet(files: readonly TextFile[], { sheet }: ReadOptions): void {
  const [first] = files;
  if (sheet === undefined || !first || files.some((file) => file.sheet !== undefined)) return;
  const problem = `${optionName('sheet', sheet)} is for Excel workbooks, and ${first.name} is not one.`;
  throw new IngestError('OPTION_INVALID', problem, 'Name the workbook, or leave the option out.');
}

async function* openTexts(
  entries: readonly InputEntry[],
  options: ReadOptions,
  scratch: Scratch,
): AsyncGenerator<TextFile> {
  const stop = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, stop.signal] : [stop.signal]);
  const open = async (origin: InputEntry) => ({
    origin,
    stored: await origin.open(origin.name, scratch, signal),
  });
  try {
    for await (const { origin, stored } of readAhead(entries, open, { count: PARALLEL_DOWNLOADS }))
      for (const file of await unpack(stored, options, scratch)) yield { ...file, origin };
  } finally {
    stop.abort();
  }
}

async function unpack(file: InputFile, options: ReadOptions, scratch: Scratch) {
  if (isZip(file)) return (await import('./archive.ts')).unpackArchive(file, options, scratch);
  refuseForeignFormat(file);
  return [{ ...file, encoding: options.encoding }];
}
