import { type ErrorDetails, isLakekitError } from '@lakekit/metadata';
import { Tinypool } from 'tinypool';
import { type Conversion, convertPages, type Part } from './pages.ts';

/** An error loses its class and its own properties between threads, so it crosses as data. */
export type Outcome =
  | { readonly part: Part }
  | { readonly code: string; problem: string; remedy: string; details: ErrorDetails };

export default async function convertInWorker(conversion: Conversion): Promise<unknown> {
  try {
    const part = await convertPages(conversion);
    return Tinypool.move({
      [Tinypool.transferableSymbol]: [part.bytes.buffer],
      [Tinypool.valueSymbol]: { part } satisfies Outcome,
    } as never);
  } catch (error) {
    if (!isLakekitError(error)) throw error;
    const { code, problem, remedy, details } = error;
    return { code, problem, remedy, details } satisfies Outcome;
  }
}
