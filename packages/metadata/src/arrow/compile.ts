const MAX_CACHED = 256;
const functions = new Map<string, unknown>();

/**
 * The same function for the same text, so that V8 optimises it once for all batches of a schema.
 * A name may enter `body` only through `JSON.stringify`.
 */
export function compile<Compiled>(parameters: string, body: string): Compiled {
  const key = `${parameters} ${body}`;
  const compiled = functions.get(key) ?? new Function(parameters, body);
  if (functions.size >= MAX_CACHED) functions.clear();
  functions.set(key, compiled);
  return compiled as Compiled;
}
