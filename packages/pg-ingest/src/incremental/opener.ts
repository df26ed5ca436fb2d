import { isAscii } from 'node:buffer';
import { isLakekitError } from '@lakekit/metadata';
import { readAhead, warn } from '@lakekit/metadata/internal/runtime';
import type { InputEntry } from '../input/entry.ts';
import { readBytes } from '../input/file.ts';
import type { TextFile } from '../input/lines.ts';
import type { Scratch } from '../input/scratch.ts';
import { type OpenFiles, openFiles, sourcesOf } from '../read/open.ts';
import type { ReadOptions } from '../read/options.ts';
import type { Source } from '../read/source.ts';

const PARALLEL_DOWNLOADS = 8;

/** Opens the entries of an input when they are needed, each only once. */
export class Opener {
  readonly #options: ReadOptions;
  readonly #scratch: Scratch;
  readonly #rememberedEncoding: string | undefined;
  readonly #opened = new Map<InputEntry, Promise<OpenFiles>>();

  constructor(options: ReadOptions, scratch: Scratch, rememberedEncoding: string | undefined) {
    this.#options = options;
    this.#scratch = scratch;
    this.#rememberedEncoding = options.encoding === undefined ? rememberedEncoding : undefined;
  }

  open(entry: InputEntry): Promise<OpenFiles> {
    const opened = this.#opened.get(entry) ?? this.#open(entry);
    this.#opened.set(entry, opened);
    return opened;
  }

  /** @param skipsEmpty Whether a file with nothing in it is passed over, with a warning. */
  async sources(entries: readonly InputEntry[], skipsEmpty: boolean): Promise<Source[]> {
    const opened: OpenFiles[] = [];
    const open = (entry: InputEntry) => this.open(entry);
    for await (const each of readAhead(entries, open, { count: PARALLEL_DOWNLOADS }))
      opened.push(each);
    // The types of JSON come from all its files together.
    const json = opened.flatMap(({ format, files }) => (format === 'jsonl' ? files : []));
    const all =
      json.length > 0 ? await sourcesOf({ format: 'jsonl', files: json }, this.#options) : [];
    const sources: Source[] = [];
    for (const { format, files } of opened) {
      if (format === 'jsonl') sources.push(...all.splice(0, files.length));
      else for (const file of files) sources.push(...(await this.#delimited(file, skipsEmpty)));
    }
    return sources;
  }

  async #delimited(file: TextFile, skipsEmpty: boolean): Promise<Source[]> {
    try {
      return await sourcesOf({ format: 'csv', files: [file] }, this.#options);
    } catch (error) {
      if (!skipsEmpty || !isLakekitError(error, 'FILE_EMPTY')) throw error;
      warnOfEmpty(file.name, this.#options);
      return [];
    }
  }

  /** The remembered encoding would garble a file that has been saved as UTF-8 this time. */
  async #open(entry: InputEntry): Promise<OpenFiles> {
    const encoding = this.#rememberedEncoding;
    const open = (options: ReadOptions) => openFiles([entry], options, this.#scratch);
    if (encoding === undefined) return open(this.#options);
    const opened = await open(this.#options).catch((error) =>
      isLakekitError(error, 'ENCODING_INVALID')
        ? open({ ...this.#options, encoding })
        : Promise.reject(error),
    );
    const files: TextFile[] = [];
    for (const file of opened.files) {
      const isDecoded = file.sheet !== undefined || file.records !== undefined;
      files.push(
        isDecoded || (await isPlainlyUtf8(file, this.#options)) ? file : { ...file, encoding },
      );
    }
    return { ...opened, files };
  }
}

export function warnOfEmpty(name: string, options: ReadOptions): void {
  warn(options, 'FILE_SKIPPED', `Skipped ${name}, as it is empty.`);
}

/** Valid UTF-8 with more than ASCII in it, which text in another encoding hardly ever is. */
async function isPlainlyUtf8(file: TextFile, { signal }: ReadOptions): Promise<boolean> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let hasMoreThanAscii = false;
  for await (const chunk of readBytes(file, { signal })) {
    hasMoreThanAscii ||= !isAscii(chunk);
    try {
      decoder.decode(chunk, { stream: true });
    } catch {
      return false;
    }
  }
  return hasMoreThanAscii;
}
