// The Python tools store a primary key as `repr(list)` and read it with `ast.literal_eval`.

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const UNESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  r: '\r',
  t: '\t',
  a: '\x07',
  b: '\b',
  f: '\f',
  v: '\v',
  '\\': '\\',
  "'": "'",
  '"': '"',
};
const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/gu;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/g;
const ITEM = /\s*u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*(?:,|$)/gy;

/** `printPythonList(['a', "it's"])` is `['a', "it's"]`. */
export function printPythonList(items: readonly string[]): string {
  return `[${items.map(printString).join(', ')}]`;
}

/** The items of a Python list of strings, or nothing if the text is anything else. */
export function parsePythonList(text: string): string[] | undefined {
  const body = /^\[(.*)\]$/s.exec(text.trim())?.[1]?.trim();
  if (body === undefined) return undefined;
  const items = [...body.matchAll(ITEM)];
  if (items.map(([whole]) => whole).join('') !== body) return undefined;
  return items.map(([, literal = '']) => literal.slice(1, -1).replace(ESCAPE, decodeEscape));
}

function printString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`);
  return quote + escaped.replace(UNPRINTABLE, encodeEscape) + quote;
}

function encodeEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return ESCAPES[character] ?? `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

function decodeEscape(whole: string, code: string): string {
  if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  return UNESCAPES[code] ?? whole;
}
