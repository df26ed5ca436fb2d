import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, sep } from 'node:path';
import { brotliCompressSync, constants, createBrotliDecompress } from 'node:zlib';

// PGlite's initdb takes over a second and 800 MB: it runs in a second instance, whose 128 MB it
// copies, and hands its files over as a tar. So the build runs it once, and ships the folder.

/** A path with `/` between its names, and the size of a file or null for a folder. */
type Entry = [path: string, bytes: number | null];

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;
/** With the widest window, the three databases of a new folder take the room of one. */
const PACKING = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** A template serves only the release of PGlite that made it. */
export function templateFor(pgliteUrl: string): URL {
  const { version } = JSON.parse(readFileSync(new URL('../package.json', pgliteUrl), 'utf8'));
  return new URL(`./template-${version}.bin`, import.meta.url);
}

/** A line of JSON that lists the folder, and then the bytes of its files, compressed. */
export function packTemplate(folder: string, template: URL): void {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const contents = paths.map((path) =>
    statSync(join(folder, path)).isFile() ? readFileSync(join(folder, path)) : undefined,
  );
  const entries = paths.map(
    (path, slot): Entry => [path.replaceAll(sep, '/'), contents[slot]?.length ?? null],
  );
  const listing = Buffer.from(`${JSON.stringify(entries)}\n`);
  const whole = Buffer.concat(contents.filter((bytes) => bytes !== undefined));
  writeFileSync(template, Buffer.concat([listing, brotliCompressSync(whole, { params: PACKING })]));
}

/** Gives a folder that has no database the template's. Without a template, PGlite makes one. */
export async function applyTemplate(folder: string, template: URL): Promise<void> {
  if (existsSync(join(folder, 'PG_VERSION')) || !existsSync(template)) return;
  const packed = readFileSync(template);
  const listingEnd = packed.indexOf(NEWLINE);
  const entries: Entry[] = JSON.parse(packed.toString('utf8', 0, listingEnd));
  const unpacker = createBrotliDecompress({ chunkSize: CHUNK_BYTES });
  const chunks = unpacker.end(packed.subarray(listingEnd + 1))[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  for (const [path, bytes] of entries) {
    if (bytes === null) mkdirSync(join(folder, path));
    else if (bytes === 0) writeFileSync(join(folder, path), '');
    for (let left = bytes ?? 0; left > 0; ) {
      if (unread.length === 0) unread = (await chunks.next()).value;
      const piece = unread.subarray(0, left);
      appendFileSync(join(folder, path), piece);
      unread = unread.subarray(piece.length);
      left -= piece.length;
    }
  }
}
