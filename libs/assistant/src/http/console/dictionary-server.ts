import type { IncomingMessage } from 'node:http';
import { gzipSync } from 'node:zlib';
import accepts from 'accepts';
import { type Languages, sha256 } from '../../platform/index.js';
import type { ServedDictionary } from '../../texts.js';
import type { FileServer } from '../adapter.js';
import { nodeRequestOf, takeResponse } from '../exchange.js';

const CONSOLE_AREAS = ['admin', 'connections', 'threads'];
/** More than any browser asks for. */
const MAX_WANTED = 30;
/** A caller chooses the region, so there is no end to the answers that could be kept. */
const MAX_KEPT = 100;

interface Answer {
  plain: Buffer;
  gzipped: Buffer;
  etag: string;
}

/**
 * Gives a screen its texts. It is served as a file is, and not by a controller, so that the host's
 * global guards leave it open to someone who is signed out.
 */
export function dictionaryServer(languages: Languages): FileServer {
  const kept = new Map<string, Answer>();

  function answerTo(query: URLSearchParams): Answer {
    const choice = languages.choose((query.get('languages') ?? '').split(',', MAX_WANTED));
    const leftOut = ['server', ...(query.get('scope') === 'console' ? [] : CONSOLE_AREAS)];
    const key = JSON.stringify([choice, leftOut]);
    if (kept.size >= MAX_KEPT) kept.clear();
    const answer =
      kept.get(key) ?? packed({ ...choice, ...languages.dictionaryOf(choice.language) }, leftOut);
    kept.set(key, answer);
    return answer;
  }

  return (path, request, response, next) => {
    if (!/\/dictionary\/?$/.test(path)) {
      next();
      return;
    }
    const node = nodeRequestOf(request);
    const { plain, gzipped, etag } = answerTo(
      new URLSearchParams(/\?.*/.exec(node.url ?? '')?.[0]),
    );
    const out = takeResponse(response);
    // It changes with a release or with the host's options, so a browser asks whether its copy is still good.
    out
      .setHeader('Cache-Control', 'no-cache')
      .setHeader('ETag', etag)
      .appendHeader('Vary', 'Accept-Encoding');
    if (request.headers['if-none-match']?.includes(etag)) {
      out.writeHead(304).end();
      return;
    }
    const isGzipped = accepts(request as IncomingMessage).encodings('gzip') !== false;
    const body = isGzipped ? gzipped : plain;
    out
      .writeHead(200, {
        'Content-Type': 'application/json; charset=utf-8',
        'Content-Length': body.length,
        'X-Content-Type-Options': 'nosniff',
        ...(isGzipped && { 'Content-Encoding': 'gzip' }),
      })
      .end(body);
  };
}

function packed(dictionary: ServedDictionary, leftOut: string[]): Answer {
  const layers = dictionary.layers.map(({ language, texts }) => ({
    language,
    texts: Object.fromEntries(Object.entries(texts).filter(([area]) => !leftOut.includes(area))),
  }));
  const json = JSON.stringify({ ...dictionary, layers });
  return { plain: Buffer.from(json), gzipped: gzipSync(json), etag: `W/"${sha256(json)}"` };
}
