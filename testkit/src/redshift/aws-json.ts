import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Server } from '../servers/process.ts';

export interface Reply {
  readonly status: number;
  readonly body: string;
}

export class AwsFault extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function invalid(message: string): AwsFault {
  return new AwsFault('ValidationException', message);
}

export async function serve(
  answer: (body: string, headers: IncomingHttpHeaders) => Promise<Reply>,
): Promise<Server & { endpoint: string }> {
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { status, body } = await answer(await text(request), request.headers).catch((error) => ({
      status: 501,
      body: String(error),
    }));
    response.writeHead(status).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

export function operationOf(headers: IncomingHttpHeaders): string | undefined {
  return headers['x-amz-target']?.toString().split('.')[1];
}

/** The reply of AWS's JSON protocol to what `work` returns or throws. */
export async function jsonReply(work: () => unknown): Promise<Reply> {
  try {
    return { status: 200, body: JSON.stringify(await work()) };
  } catch (error) {
    if (!(error instanceof AwsFault)) throw error;
    return { status: 400, body: JSON.stringify({ __type: error.code, message: error.message }) };
  }
}
