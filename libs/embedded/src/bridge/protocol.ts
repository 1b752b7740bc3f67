// The framing of PostgreSQL's wire protocol, version 3: a type byte, a length that counts itself,
// and a body. Only the packets that open a connection have no type byte.

export interface Message {
  readonly type: string;
  readonly body: Buffer;
}

export const Frontend = {
  bind: 'B',
  close: 'C',
  describe: 'D',
  flush: 'H',
  parse: 'P',
  query: 'Q',
  sync: 'S',
  terminate: 'X',
} as const;

export const Backend = {
  authentication: 'R',
  commandComplete: 'C',
  dataRow: 'D',
  notification: 'A',
  readyForQuery: 'Z',
} as const;

export const IDLE = 'I';

const HEADER_BYTES = 5;

/** The whole messages at the start of `bytes`, and what is left over. */
export function decode(bytes: Buffer): { messages: Message[]; rest: Buffer } {
  const messages: Message[] = [];
  let start = 0;
  while (start + HEADER_BYTES <= bytes.length) {
    const end = start + 1 + bytes.readUInt32BE(start + 1);
    if (end > bytes.length) break;
    messages.push({
      type: bytes.toString('latin1', start, start + 1),
      body: bytes.subarray(start + HEADER_BYTES, end),
    });
    start = end;
  }
  return { messages, rest: bytes.subarray(start) };
}

export function encode(messages: readonly Message[]): Buffer {
  return Buffer.concat(
    messages.flatMap(({ type, body }) => {
      const header = Buffer.allocUnsafe(HEADER_BYTES);
      header.write(type, 'latin1');
      header.writeUInt32BE(HEADER_BYTES - 1 + body.length, 1);
      return [header, body];
    }),
  );
}

export function message(type: string, body = ''): Message {
  return { type, body: Buffer.from(body) };
}

export function query(sql: string): Message {
  return message(Frontend.query, `${sql}\0`);
}

/** The zero-terminated string that starts at `offset`. */
export function stringAt(body: Buffer, offset: number): string {
  return body.toString('utf8', offset, body.indexOf(0, offset));
}

export function replaceStringAt({ type, body }: Message, offset: number, text: string): Message {
  const tail = body.subarray(body.indexOf(0, offset));
  return { type, body: Buffer.concat([body.subarray(0, offset), Buffer.from(text), tail]) };
}

/** Where a message's SQL starts, if it has any. */
export function sqlOffset({ type, body }: Message): number | undefined {
  if (type === Frontend.query) return 0;
  return type === Frontend.parse ? body.indexOf(0) + 1 : undefined;
}

export function firstColumn(dataRow: Message): string {
  return dataRow.body.toString('utf8', 6, 6 + dataRow.body.readInt32BE(2));
}

export function channelOf(notification: Message): string {
  return stringAt(notification.body, 4);
}
