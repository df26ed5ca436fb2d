import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Server } from '../servers/process.ts';
import type { RedshiftSession, StatementResult } from './session.ts';

type Open = (database: string) => RedshiftSession | undefined;

const PROTOCOL_3 = 196_608;

/** PostgreSQL's wire protocol, as far as simple queries go, with no password and no TLS. */
export async function startWire(open: Open): Promise<Server & { port: number }> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    converse(socket, open)
      .catch(() => {})
      .finally(() => socket.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = async () => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  return { port: (server.address() as AddressInfo).port, stop };
}

async function converse(socket: Socket, open: Open): Promise<void> {
  let session: RedshiftSession | undefined;
  try {
    for await (const { type, body } of messagesOf(socket)) {
      if (type === '' && body.readInt32BE() !== PROTOCOL_3) return void socket.write('N');
      if (type === '') session = open(/\0database\0([^\0]*)/.exec(String(body))?.[1] ?? '');
      if (!session || (type !== '' && type !== 'Q')) return;
      const replies =
        type === ''
          ? [message('R', int32(0)), message('K', int32(1), int32(1))]
          : await session
              .run(body.toString('utf8', 0, body.length - 1))
              .then(resultMessages, errorMessages);
      socket.write(
        Buffer.concat([...replies, message('Z', Buffer.from(session.isInTransaction ? 'T' : 'I'))]),
      );
    }
  } finally {
    await session?.close();
  }
}

/** The first message has no type. */
async function* messagesOf(socket: Socket): AsyncIterable<{ type: string; body: Buffer }> {
  let pending = Buffer.alloc(0);
  let typeBytes = 0;
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= typeBytes + 4) {
      const end = typeBytes + pending.readInt32BE(typeBytes);
      if (pending.length < end) break;
      yield {
        type: pending.toString('latin1', 0, typeBytes),
        body: pending.subarray(typeBytes + 4, end),
      };
      pending = pending.subarray(end);
      typeBytes = 1;
    }
  }
}

function resultMessages({ fields, rows, command, rowCount }: StatementResult): Buffer[] {
  const described = fields.flatMap(({ name, dataTypeID }) => [
    cString(name),
    Buffer.alloc(6),
    int32(dataTypeID),
    Buffer.alloc(8),
  ]);
  const cell = (text: string | null) =>
    text === null ? [int32(-1)] : [int32(Buffer.byteLength(text)), Buffer.from(text)];
  const width = int32(fields.length).subarray(2);
  return [
    ...(fields.length > 0 ? [message('T', width, ...described)] : []),
    ...rows.map((row) => message('D', width, ...row.flatMap(cell))),
    message('C', cString(rowCount === null ? command : `${command} ${rowCount}`)),
  ];
}

/** Redshift gives nearly every error the same SQLSTATE. */
function errorMessages(error: Error): Buffer[] {
  const [text, detail] = error.message.split('\n  Detail: ');
  const fields = ['SERROR', 'CXX000', `M${text}`, ...(detail ? [`D${detail}`] : []), ''];
  return [message('E', ...fields.map(cString))];
}

function message(type: string, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}
