import {
  arrowOption,
  type Command,
  commaList,
  InvalidArgumentError,
  keyValue,
  Option,
  repeated,
  wholeNumber,
} from '@lakekit/metadata/internal/cli';

export type Flags = Record<string, unknown> & {
  config?: string;
  header?: string[];
  oauth?: Record<string, string>;
};

function seconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text))
    throw new InvalidArgumentError('It must be a number of seconds.');
  return Number(text);
}

export function whereCodes(text: string, earlier: Record<string, string[]> = {}) {
  const [name = '', codes = ''] = Object.entries(keyValue(text))[0] ?? [];
  const before = Object.hasOwn(earlier, name) ? earlier[name] : [];
  return { ...earlier, [name]: commaList(codes, before) };
}

export function withCbsFlags(command: Command): Command {
  return command
    .addOption(new Option('--odata <version>', 'the OData version').choices(['v3', 'v4']))
    .option('--root <url>', "use this instead of CBS's root: a table is at URL/ID")
    .option('--third-party', 'use dataderden.cbs.nl');
}

export function withReadFlags(command: Command): Command {
  return command
    .option('--select <a,b>', 'the columns to fetch', commaList)
    .option('--filter <expression>', 'an OData $filter')
    .option('--types <name=type>', 'the type of one column; may be repeated', keyValue)
    .addOption(arrowOption().conflicts(['out', 'compression']))
    .option('--compression <name>', 'snappy (the default), zstd, gzip or none')
    .option('--two-pass', 'read all pages first, so that undeclared properties become columns')
    .option('--no-check-count', 'do not check the rows against the count or the filter')
    .option('--workers <count>', 'threads that encode Parquet (default: up to 2)', wholeNumber);
}

export function withServiceFlags(command: Command): Command {
  return command
    .option('--config <file>', 'a YAML or JSON file of options; flags win over it')
    .option('-H, --header <name:value>', 'a header for this origin only; may be repeated', repeated)
    .option('--token-command <command>', 'a shell command that prints a bearer token')
    .option('--oauth <name=value>', 'tokenUrl, clientId or scope; may be repeated', keyValue)
    .option('--concurrency <count>', 'requests at one time (default: 4)', wholeNumber)
    .option('--retries <count>', 'how often to repeat a failed request (default: 5)', wholeNumber)
    .option('--retry-delay <seconds>', 'the pause before the first repeat (default: 0.5)', seconds)
    .option('--timeout <seconds>', 'fail a request after this much silence (default: 60)', seconds)
    .option('--ipv4', 'connect over IPv4 only');
}
