import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { request as secureRequest } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { awsClientSettings } from '../../src/index.ts';
import { proxyAgent } from '../../src/storage/proxy.ts';

async function serve(answer) {
  const server = createServer((incoming, response) => response.end(answer(incoming)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => server.close());
  return server.address().port;
}

const port = await serve(() => 'direct');
const proxyPort = await serve(({ url, headers }) => `${url} ${headers['proxy-authorization']}`);
const HOST = 'bucket.lake.localhost';
const lookup = (_host, _options, found) => found(null, [{ address: '127.0.0.1', family: 4 }]);

async function ask(agent, headers = {}) {
  const outgoing = request({ host: HOST, port, path: '/key', agent, headers, lookup }).end();
  const [response] = await once(outgoing, 'response');
  return text(response);
}

beforeEach(() => {
  for (const name of Object.keys(process.env).filter((key) => /_proxy$/i.test(key))) {
    vi.stubEnv(name, undefined);
  }
});
afterEach(() => vi.unstubAllEnvs());

describe('AWS clients', () => {
  it('go through the proxy with its password, on every request', async () => {
    vi.stubEnv('HTTP_PROXY', `ann:p%40ss@127.0.0.1:${proxyPort}`);
    const { httpAgent, httpsAgent } = awsClientSettings().requestHandler;
    const seen = `http://${HOST}:${port}/key Basic ${btoa('ann:p@ss')}`;
    expect(await ask(httpAgent)).toBe(seen);
    expect(await ask(httpAgent, { Expect: '100-continue' })).toBe(seen);
    expect(httpsAgent).toEqual({ maxSockets: 256 });
  });

  it.each([
    [HOST, true],
    ['other.localhost, lake.localhost', true],
    ['.lake.localhost', true],
    ['*', true],
    ['ake.localhost', false],
    [`${HOST}:1`, false],
  ])('with NO_PROXY=%s go around it: %s', async (list, isDirect) => {
    vi.stubEnv('http_proxy', `http://127.0.0.1:${proxyPort}`);
    vi.stubEnv('NO_PROXY', list);
    const { httpAgent } = awsClientSettings().requestHandler;
    expect((await ask(httpAgent)) === 'direct').toBe(isDirect);
    httpAgent.destroy();
  });

  it.each(['socks5://ann:secret@', 'http://ann:secret#@', 'http://ann:secret%@'])(
    'refuse the proxy %s once it is needed, without showing it',
    async (start) => {
      vi.stubEnv('HTTP_PROXY', `${start}127.0.0.1:${proxyPort}`);
      const { httpAgent } = awsClientSettings().requestHandler;
      const message = expect.stringMatching(/^HTTP_PROXY (?!.*secret)/);
      await expect(ask(httpAgent)).rejects.toMatchObject({ code: 'URL_INVALID', message });
    },
  );

  it('hang up on a proxy that never opens the tunnel', async () => {
    const mute = createTcpServer();
    await once(mute.listen(0, '127.0.0.1'), 'listening');
    vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${mute.address().port}`);
    expect(awsClientSettings().requestHandler.httpsAgent.options.timeout).toBe(10_000);
    const hungUp = once(mute, 'connection').then(([socket]) => once(socket.resume(), 'end'));
    const agent = proxyAgent('https', { timeout: 500 });
    await Promise.all([hungUp, once(secureRequest({ host: HOST, port, agent }).end(), 'error')]);
    mute.close();
  });
});
