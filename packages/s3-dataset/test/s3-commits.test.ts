import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { S3Client } from '@aws-sdk/client-s3';
import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { compactDataset, readRows, writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, failure, parquetOf, times, useS3 } from './support.ts';

const s3 = await useS3();

/** Stands before MinIO. `handle` gets each call, and `send` passes one on and gives the reply. */
const front = { calls: [], handle: undefined };
const server = createServer(async (incoming, response) => {
  const { method, url, headers } = incoming;
  const call = { method, url, headers, body: await buffer(incoming) };
  front.calls.push(call);
  const reply = await (front.handle ?? send)(call);
  if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
  else response.destroy();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const endpoint = `http://127.0.0.1:${server.address().port}`;
process.env.AWS_ENDPOINT_URL = endpoint;
afterAll(() => server.close().closeAllConnections());
beforeEach(() => void Object.assign(front, { calls: [], handle: undefined }));

async function send({ method, url, headers, body }) {
  const outgoing = request(s3.minio.endpoint + url, { method, headers, agent: false }).end(body);
  const [reply] = await once(outgoing, 'response');
  return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
}

const isData = ({ method, url }, wanted) => method === wanted && url.includes('.parquet');

describe.skipIf(!s3)('on S3', () => {
  it('never shows an upload that lands after its file was replaced, and the next write removes it', async () => {
    const url = s3.fresh();
    let held: object | undefined;
    front.handle = (call) => {
      if (held || !isData(call, 'PUT')) return send(call);
      held = call;
    };
    await writeDataset(url, [{ id: 1, value: 'old' }], { key: ['id'] });
    await writeDataset(url, [{ id: 1, value: 'new' }], { mode: 'upsert' });
    expect((await send(held)).status).toBe(200);
    expect(await dataKeys(s3, url)).toHaveLength(2);
    await expectRows(url, [{ id: 1, value: 'new' }]);
    await writeDataset(url, [{ id: 2, value: 'other' }]);
    expect(await dataKeys(s3, url)).toHaveLength(2);
    expect(await readRows(url)).toHaveLength(2);
  });

  it('refuses a store that ignores If-None-Match, and leaves nothing there', async () => {
    const url = s3.fresh();
    front.handle = async (call) => {
      const reply = await send(call);
      return reply.status === 412 ? { status: 200, headers: {} } : reply;
    };
    const client = new S3Client({ ...s3.minio.clientConfig, endpoint });
    await expect(writeDataset(url, [{ id: 1 }], { client })).rejects.toMatchObject(
      failure('STORE_UNSUPPORTED', 'If-None-Match'),
    );
    expect(await s3.sizes(url)).toEqual({});
  });

  it.each(['our', "another program's"])(
    'writes, compacts and reads other days when %s oldest file is archived',
    async (writer) => {
      const url = s3.fresh();
      const layout = { partitionBy: ['day'], key: ['id'], types: { id: 'int32' } };
      if (writer === 'our') await writeDataset(url, [{ id: 1, day: 'a' }], layout);
      else await s3.put(`${url}day=a/0.parquet`, await parquetOf({ id: 'int32' }, [{ id: 1 }]));
      await writeDataset(url, [{ id: 2, day: 'b' }], { ...layout, mode: 'append' });
      front.handle = async (call) => {
        const refusal = { status: 403, body: '<Error><Code>InvalidObjectState</Code></Error>' };
        if (isData(call, 'GET') && /day(=|%3D)a/.test(call.url)) return refusal;
        const reply = await send(call);
        if (!call.url.includes('list-type')) return reply;
        const body = String(reply.body).replace(
          /(<Key>[^<]*day=a\/.*?<StorageClass>)\w+/,
          '$1GLACIER',
        );
        return { status: reply.status, body };
      };
      await writeDataset(url, [{ id: 3, day: 'b' }], { mode: 'append' });
      await compactDataset(url);
      expect(await readRows(url, { where: 'day = b' })).toHaveLength(2);
      await expect(readRows(url, { where: 'day = a' })).rejects.toMatchObject(
        failure('FILE_ARCHIVED'),
      );
    },
  );

  it('does not page through the idempotency keys for a read', async () => {
    const url = s3.fresh();
    await writeDataset(url, [{ id: 1 }], { idempotencyKey: 'first' });
    await mapConcurrently(times(40, String), 8, (n) => s3.put(`${url}_lakekit-keys/_00/_${n}`, ''));
    const client = new S3Client({ ...s3.minio.clientConfig, endpoint });
    const withSmallPages = (next) => (args) =>
      next({ ...args, input: { ...args.input, MaxKeys: 4 } });
    client.middlewareStack.add(withSmallPages, { step: 'initialize' });
    front.calls = [];
    await expectRows(url, [{ id: 1 }], { client });
    expect(front.calls.filter((call) => call.url.includes('list-type'))).toHaveLength(4);
  });

  it('appends with at most 9 requests, and upserts 10 keys among 200 files with under 40', async () => {
    const url = s3.fresh();
    const rows = times(400, (id) => ({ id, value: 'old' }));
    await writeDataset(url, rows, { key: ['id'], types: { id: 'int32' }, maxRowsPerFile: 2 });
    front.calls = [];
    await writeDataset(url, [{ id: 400, value: 'old' }], { mode: 'append' });
    const ofHive = () => front.calls.filter((call) => !/metadata(\/|%2F)/.test(call.url));
    expect(ofHive().length).toBeLessThanOrEqual(9);
    front.calls = [];
    await writeDataset(
      url,
      times(10, (n) => ({ id: n * 37, value: 'new' })),
      { mode: 'upsert' },
    );
    expect(front.calls.length).toBeLessThan(40);
    expect(await readRows(url, { where: { value: 'new' } })).toHaveLength(10);
  });
});
