// Leaves out what the libraries bring along and a chat never uses.
import type { Plugin } from 'vite';

export function replaced(name: string, id: RegExp, code: string): Plugin {
  return { name, load: { filter: { id }, handler: () => code } };
}

/** The client connects to the hub by WebSocket only. */
const withoutOtherTransports = replaced(
  'without-other-transports',
  /engine\.io-client\/build\/esm\/transports\/(polling-\w+|webtransport)\.js$/,
  'export const XHR = undefined, Fetch = undefined, WT = undefined;',
);

export const leanLibraries = [withoutOtherTransports];
