import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { awsEnv, DUMMY_CREDENTIALS } from '../environment.ts';
import { type AwsServer, startMoto } from '../servers/aws.ts';
import type { Server } from '../servers/process.ts';
import { memoryCatalog } from './memory.ts';
import { type GlueBackend, GlueFault, type GlueMessage } from './protocol.ts';
import { StrictGlue, type StrictOptions } from './strict.ts';

export { GlueFault, type GlueMessage } from './protocol.ts';

export interface GlueCall {
  readonly operation: string;
  readonly input: GlueMessage;
}

/** Stands between a client and the catalog. `pass` sends the call on, or another input in its place. */
export type GlueInterceptor = (
  call: GlueCall,
  pass: (input?: GlueMessage) => Promise<GlueMessage>,
) => Promise<GlueMessage>;

export interface GlueStandIn extends AwsServer {
  /** Every Glue call so far, oldest first. A test may empty it. */
  readonly calls: GlueCall[];
  /** Set it to play throttling, refusals or another writer. */
  intercept: GlueInterceptor | undefined;
}

export interface MemoryGlue extends Server {
  readonly endpoint: string;
  /** The catalog itself, for setting it up and looking at it without HTTP. */
  readonly catalog: GlueBackend;
}

const CONTENT_TYPE = 'application/x-amz-json-1.1';

/** moto behind a proxy that makes its Glue as strict as the real one. Other services pass through. */
export async function startStrictGlue(options: StrictOptions = {}): Promise<GlueStandIn> {
  const moto = await startMoto();
  const strict = new StrictGlue(motoCatalog(moto.endpoint), options);
  const { endpoint, stop } = await listen((call) => {
    const pass = (input = call.input) => strict.answer(call.operation, input);
    standIn.calls.push(call);
    return standIn.intercept ? standIn.intercept(call, pass) : pass();
  }, moto.endpoint);
  const standIn: GlueStandIn = {
    endpoint,
    env: awsEnv(endpoint),
    clientConfig: { ...moto.clientConfig, endpoint },
    createBucket: moto.createBucket,
    calls: [],
    intercept: undefined,
    stop: () => stop().then(moto.stop),
  };
  return standIn;
}

/** The same strict Glue over a catalog in memory. It has no other service, and logs no calls. */
export async function startMemoryGlue(): Promise<MemoryGlue> {
  const catalog = memoryCatalog();
  const strict = new StrictGlue(catalog, { emptyPages: false });
  const server = await listen(({ operation, input }) => strict.answer(operation, input), undefined);
  return { ...server, catalog };
}

async function listen(
  answer: (call: GlueCall) => Promise<GlueMessage>,
  otherServices: string | undefined,
): Promise<Server & { endpoint: string }> {
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const operation = /^AWSGlue\.(\w+)$/.exec(String(incoming.headers['x-amz-target']))?.[1];
    if (!operation) return passThrough(otherServices, incoming, response);
    const result = json(incoming).then((input) =>
      answer({ operation, input: input as GlueMessage }),
    );
    void reply(response, result);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: async () => {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

async function reply(response: ServerResponse, result: Promise<GlueMessage>): Promise<void> {
  response.setHeader('content-type', CONTENT_TYPE);
  try {
    response.end(JSON.stringify(await result));
  } catch (error) {
    const fault =
      error instanceof GlueFault ? error : new GlueFault('InternalFailure', String(error));
    response.statusCode = fault.code.startsWith('Internal') ? 500 : 400;
    response.end(JSON.stringify({ __type: fault.code, Message: fault.message }));
  }
}

function passThrough(
  target: string | undefined,
  incoming: IncomingMessage,
  response: ServerResponse,
): void {
  if (!target) {
    response.writeHead(501).end();
    return;
  }
  const { method, headers, url: path } = incoming;
  const outgoing = request(target, { method, headers, path }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
  });
  incoming.pipe(outgoing.on('error', () => response.destroy()));
}

function motoCatalog(endpoint: string): GlueBackend {
  // moto picks the service and the region from the signature's scope, and checks nothing else.
  const scope = `${DUMMY_CREDENTIALS.accessKeyId}/20200101/us-east-1/glue/aws4_request`;
  const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`;
  return async (operation, input) => {
    const headers = {
      authorization,
      'content-type': CONTENT_TYPE,
      'x-amz-target': `AWSGlue.${operation}`,
    };
    const response = await fetch(endpoint, {
      method: 'POST',
      headers,
      body: JSON.stringify(input),
    });
    const body = JSON.parse((await response.text()) || '{}');
    if (response.ok) return body;
    throw new GlueFault(body.__type, body.message ?? body.Message);
  };
}
