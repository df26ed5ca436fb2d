import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { commandOf, outputOf, programOnPath, runCommand } from '@lakekit/testkit';
import { useTempDir } from '@lakekit/testkit/vitest';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { useCatalog } from './catalog.ts';

const { server, newCase } = await useCatalog();
const tempDir = useTempDir();

function forward(socket, port) {
  pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {});
}

describe.skipIf(!server || !programOnPath('openssl'))('behind HTTPS_PROXY', () => {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    tunnels.push(url);
    if (headers['proxy-authorization'] !== `Basic ${btoa('ann:secret')}`) {
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    forward(socket, secure.address().port);
  });
  let [secure, certificate, database] = [];

  beforeAll(async () => {
    const key = join(tempDir(), 'key.pem');
    certificate = `${key}.crt`;
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    await outputOf('openssl', [...request.split(' '), '-keyout', key, '-out', certificate]);
    const identity = { key: readFileSync(key), cert: readFileSync(certificate) };
    secure = createTlsServer(identity, (socket) => forward(socket, new URL(server.endpoint).port));
    await Promise.all(
      [proxy, secure].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')),
    );
    const made = newCase();
    await made.glue.generateFromMeta(made.daily());
    await made.put('day=a/1');
    database = made.database;
  });
  beforeEach(() => {
    tunnels.length = 0;
  });
  afterAll(() => {
    proxy.close();
    secure.close();
  });

  function sync(password, exempt = '') {
    const env = {
      AWS_ENDPOINT_URL: `https://127.0.0.1:${secure.address().port}`,
      NODE_EXTRA_CA_CERTS: certificate,
      HTTPS_PROXY: `http://ann:${password}@127.0.0.1:${proxy.address().port}`,
      NO_PROXY: exempt,
      https_proxy: undefined,
      no_proxy: undefined,
    };
    const args = ['sync', `${database}.trips`, '--dry-run'];
    return runCommand(commandOf('glue-converter'), args, { env });
  }

  it('Glue and S3 each get one tunnel, which they keep', async () => {
    expect((await sync('secret')).stdout).toContain('1 partition would be added');
    expect(tunnels).toEqual(Array(2).fill(`127.0.0.1:${secure.address().port}`));
  });

  it('a host in NO_PROXY is called directly', async () => {
    expect((await sync('secret', '127.0.0.1')).stdout).toContain('1 partition would be added');
    expect(tunnels).toEqual([]);
  });

  it("the proxy's refusal is named, and its password is not", async () => {
    const { code, stderr } = await sync('hunter2');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/HTTP 407.*HTTPS_PROXY/)]);
    expect(stderr).not.toContain('hunter2');
  });
});
