import { createRequire } from 'node:module';
import type * as Undici from 'undici';
import { ODataError } from '../errors.ts';
import { urlShape } from '../options.ts';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'];

const require = createRequire(import.meta.url);

export function createDispatcher(ipv4: boolean | undefined): Undici.Dispatcher {
  const proxies = PROXY_VARIABLES.filter((name) => process.env[name]);
  const invalid = proxies.find((name) => !urlShape.safeParse(process.env[name]).success);
  if (invalid) {
    const remedy = 'Write it as http://host:port.';
    throw new ODataError('OPTION_INVALID', `${invalid} is no http(s) URL.`, remedy);
  }
  const settings = ipv4
    ? { connect: { family: 4 } as Undici.Agent.Options['connect'] & object }
    : {};
  if (proxies.length > 0) {
    const { EnvHttpProxyAgent }: typeof Undici = require('undici');
    return new EnvHttpProxyAgent(settings);
  }
  // undici's index also loads fetch, WebSocket, caches and mocks, which take about 30 ms. These
  // paths are not its public API, so package.json names its exact version.
  const Agent: typeof Undici.Agent = require('undici/lib/dispatcher/agent.js');
  return Object.assign(new Agent(settings), { request: require('undici/lib/api/api-request.js') });
}
