import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { isLakekitError, messageOf } from '@lakekit/metadata';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { ODataError } from '../errors.ts';
import { urlShape } from '../options.ts';
import type { BodyBuffers } from './buffers.ts';
import { requestTarget, showUrl } from './urls.ts';

const MAX_BODY_BYTES = 1024 * 1024 * 1024;
const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'];
/** A wrong host name or certificate stays wrong. */
const LASTING_FAILURES = /^ENOTFOUND$|CERT|^ERR_SSL_|^UNABLE_TO_|^UND_ERR_INVALID_ARG$/;

export interface Exchange {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly buffers: BodyBuffers;
}

export interface Response {
  readonly url: string;
  readonly status: number;
  readonly headers: Dispatcher.ResponseData['headers'];
  readonly body: Buffer;
}

export function createDispatcher(ipv4: boolean | undefined): Dispatcher {
  const settings = ipv4 ? { connect: { family: 4 } as Agent.Options['connect'] & object } : {};
  const proxies = PROXY_VARIABLES.filter((name) => process.env[name]);
  const invalid = proxies.find((name) => !urlShape.safeParse(process.env[name]).success);
  if (invalid) {
    throw new ODataError(
      'OPTION_INVALID',
      `${invalid} is no http(s) URL.`,
      'Write it as http://host:port.',
    );
  }
  return proxies.length > 0 ? new EnvHttpProxyAgent(settings) : new Agent(settings);
}

/** One GET. It is not `fetch`, whose own headers are the likely cause of 406s from CBS. */
export async function send(dispatcher: Dispatcher, exchange: Exchange): Promise<Response> {
  const { url, timeoutMs, signal } = exchange;
  try {
    const { statusCode, headers, body } = await dispatcher.request({
      ...requestTarget(url),
      method: 'GET',
      headers: exchange.headers,
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
      signal,
    });
    const bytes = await readBody(body, Number(headers['content-length']) || 0, exchange);
    const isZipped = /gzip/i.test(String(headers['content-encoding'])) && bytes.length > 0;
    return { url, status: statusCode, headers, body: isZipped ? await unzip(bytes, url) : bytes };
  } catch (error) {
    signal.throwIfAborted();
    throw isLakekitError(error) ? error : connectionFailure(error, exchange);
  }
}

async function readBody(body: AsyncIterable<Buffer>, expected: number, { url, buffers }: Exchange) {
  let bytes = buffers.take(expected > MAX_BODY_BYTES ? 0 : expected);
  let length = 0;
  for await (const chunk of body) {
    if (Math.max(length + chunk.length, expected) > MAX_BODY_BYTES) throw tooLarge(url);
    if (length + chunk.length > bytes.length) {
      const larger = buffers.take(Math.max(length + chunk.length, length * 2));
      bytes.copy(larger, 0, 0, length);
      bytes = larger;
    }
    bytes.set(chunk, length);
    length += chunk.length;
  }
  return bytes.subarray(0, length);
}

function unzip(bytes: Buffer, url: string): Promise<Buffer> {
  const limits = { maxOutputLength: MAX_BODY_BYTES, chunkSize: 256 * 1024 };
  return promisify(gunzip)(bytes, limits).catch((error) => {
    throw error instanceof RangeError ? tooLarge(url) : error;
  });
}

function tooLarge(url: string): ODataError {
  const problem = `${showUrl(url)} sends more than 1 GB in one page.`;
  const remedy = 'Ask for smaller pages with the header "Prefer: odata.maxpagesize=10000".';
  return new ODataError('RESPONSE_INVALID', problem, remedy, { details: { url: showUrl(url) } });
}

function connectionFailure(cause: unknown, { url, timeoutMs }: Exchange): ODataError {
  const code = String((cause as NodeJS.ErrnoException).code);
  const isSilence = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code);
  const reason = isSilence ? `it was silent for ${timeoutMs / 1000} s` : messageOf(cause);
  const remedy = isSilence
    ? 'Try again, or raise the timeout.'
    : 'Check the address and the network, and try again.';
  return new ODataError('CONNECTION_FAILED', `Could not get ${showUrl(url)}: ${reason}.`, remedy, {
    cause,
    details: { url: showUrl(url), isLasting: LASTING_FAILURES.test(code) },
  });
}
