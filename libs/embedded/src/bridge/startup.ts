import { Backend, encode, IDLE, message } from './protocol.js';

const PROTOCOL_VERSION = 3;
const SSL_REQUEST = 80_877_103;

export type StartupPacket =
  { kind: 'start'; searchPath: string } | { kind: 'ssl' } | { kind: 'unsupported' };

export const WELCOME = encode([
  message(Backend.authentication, '\0\0\0\0'),
  message(Backend.readyForQuery, IDLE),
]);
export const NO_SSL = Buffer.from('N');

/** The packet at the start of `bytes`, once it is whole. */
export function decodeStartup(bytes: Buffer): { packet: StartupPacket; rest: Buffer } | undefined {
  if (bytes.length < 8 || bytes.length < bytes.readUInt32BE(0)) return undefined;
  const length = bytes.readUInt32BE(0);
  return { packet: classify(bytes.subarray(4, length)), rest: bytes.subarray(length) };
}

function classify(body: Buffer): StartupPacket {
  if (body.readUInt32BE(0) === SSL_REQUEST) return { kind: 'ssl' };
  if (body.readUInt16BE(0) !== PROTOCOL_VERSION) return { kind: 'unsupported' };

  const fields = body.toString('utf8', 4).split('\0');
  const options = fields.find((_, index) => index % 2 === 1 && fields[index - 1] === 'options');
  return { kind: 'start', searchPath: searchPathIn(options ?? '') ?? 'public' };
}

/** `options` is a command line: spaces separate, a backslash escapes, and the last value wins. */
function searchPathIn(options: string): string | undefined {
  const settings = [...options.matchAll(/(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)/g)];
  return settings.at(-1)?.[1]?.replace(/\\(.)/g, '$1');
}
