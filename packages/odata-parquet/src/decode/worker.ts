import { type ErrorDetails, isLakekitError } from '@lakekit/metadata';
import { Tinypool } from 'tinypool';
import { type Conversion, type Converted, convertAndRelease, parquetCodec } from './pages.ts';

/** An error loses its class and its own properties between threads, so it crosses as data. */
export type Outcome =
  Converted | { readonly code: string; problem: string; remedy: string; details: ErrorDetails };

/** Called with nothing, it loads the encoder, and so tells when this worker is ready. */
export default async function convertInWorker(conversion?: Conversion): Promise<unknown> {
  if (!conversion) return void (await parquetCodec());
  try {
    const { part, spent } = await convertAndRelease(conversion);
    return Tinypool.move({
      [Tinypool.transferableSymbol]: [part.bytes.buffer, spent].filter(
        (buffer) => buffer && buffer.byteLength > Buffer.poolSize,
      ),
      [Tinypool.valueSymbol]: { part, spent } satisfies Outcome,
    } as never);
  } catch (error) {
    if (!isLakekitError(error)) throw error;
    const { code, problem, remedy, details } = error;
    return { code, problem, remedy, details } satisfies Outcome;
  }
}
