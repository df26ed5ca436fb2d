const EXTENSION = /\.[a-z]+(\.gz)?$/;
const VERSION_MARK = /^copy of |(?<![a-z])v\d+$/g;

/**
 * The words of a file's name, and each shorter start of them, shortest first. A correction or a copy
 * is mostly named by adding to the name: `sales-2024 (1).csv` has `sales 2024` among its stems.
 */
export function stemsOf(name: string): string[] {
  const bare = name.toLowerCase().replace(EXTENSION, '').replace(VERSION_MARK, '');
  const words = bare.match(/\p{L}+|\d+/gu) ?? [bare];
  return words.map((_, at) => words.slice(0, at + 1).join(' '));
}

export function fullStemOf(name: string): string {
  return stemsOf(name).at(-1) as string;
}

/** The same for names that differ only in numbers, as those from one export job do. */
export function patternOf(name: string): string {
  return name.replace(/\d+/g, '0');
}

/** Finds the files whose name is the same as a given one, adds to it, or is the start of it. */
export class StemIndex<File extends { readonly name: string }> {
  readonly #byFullStem = new Map<string, File[]>();
  readonly #byAnyStem = new Map<string, File[]>();

  add(file: File): void {
    append(this.#byFullStem, fullStemOf(file.name), file);
    for (const stem of stemsOf(file.name)) append(this.#byAnyStem, stem, file);
  }

  /** Files of one name are in the order in which they were added. */
  find(name: string): File[] {
    const starts = stemsOf(name).slice(0, -1);
    const shorter = starts.flatMap((stem) => this.#byFullStem.get(stem) ?? []);
    return [...shorter, ...(this.#byAnyStem.get(fullStemOf(name)) ?? [])];
  }
}

function append<File>(map: Map<string, File[]>, stem: string, file: File): void {
  const files = map.get(stem) ?? [];
  map.set(stem, files);
  files.push(file);
}
