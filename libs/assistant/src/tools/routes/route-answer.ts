import { type IncomingHttpHeaders, STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { type Json, ToolError } from '../../platform/index.js';
import { codeOfStatus, wordsOf } from '../results/handler-outcome.js';
import { ToolImage } from '../results/tool-image.js';
import { type InnerResponse, NO_ANSWER } from './inner-server.js';
import type { Stage } from './route-gate.js';

const SECRET_NAME = /auth(?!or[-_.]|or$)|token|secret|sess|jwt|refresh|remember|api.?key|\bsid\b/i;
/** A proxy that signs people in names them in headers such as `x-auth-request-email`. */
const NAMES_PERSON = /(e?mail|user|user.?(id|name)|groups?|roles?)$/i;
const JWT = /^eyJ[\w-]*\.[\w-]+\./;
/** A shorter value, such as the word `Bearer`, would match ordinary text. */
const SHORTEST_SECRET = 16;

/** The application has stopped waiting for its handler or for another service, or the connection has closed under it. */
const STOPPED_WAITING = [408, 504, NO_ANSWER];

/** A 5xx. Its body may quote the application's insides, so the model gets none of it. */
export class RouteFailure extends Error {
  override readonly name = 'RouteFailure';
}

export interface RouteAnswer extends InnerResponse {
  stage: Stage;
  handler?: 'running' | 'returned' | 'threw';
  secrets: string[];
}

/** `transaction` is a mutation that is rolled back if it fails. */
export type Kind = 'read' | 'mutation' | 'transaction';

/** The result for the model. Throws what a hand-written tool would, if the route did not succeed. */
export function resultOf(answer: RouteAnswer, kind: Kind): Json | ToolImage {
  const { status, stage, handler, headers } = answer;
  const isRead = kind === 'read';
  if (kind === 'mutation' && isInDoubt(answer))
    throw new ToolError('ai-tool-outcome-unknown', 'The route may have made its change.');
  // An interceptor may stand in for a read that has failed, but not for a change.
  if (stage !== 'interceptors' || status >= 400 || (handler === 'threw' && !isRead))
    throw refusalIn(answer);
  if (status >= 300) return { status, location: hidden(headers.location ?? '', answer) };
  const content = contentOf(answer);
  if (content !== undefined) return content;
  if (
    answer.body &&
    !headers['content-encoding'] &&
    /^image\//i.test(headers['content-type'] ?? '')
  )
    return new ToolImage(answer.body);
  const note = 'The answer is a file, a stream or over 32 MB, so it cannot be shown.';
  // A change has been made, and calling that a failure would invite a repeat.
  if (!isRead) return { status, note };
  throw new ToolError('ai-tool-failed', note);
}

/** The answer is a failure, and the handler did not fail, or not in a way that says what it has done. */
function isInDoubt({ status, stage, handler }: RouteAnswer): boolean {
  if (handler === undefined) return false;
  if (STOPPED_WAITING.includes(status)) return true;
  return handler !== 'threw' && (status >= 500 || stage === 'threw');
}

export function refusalIn(answer: RouteAnswer): Error {
  const { status, stage } = answer;
  if (stage === 'elsewhere')
    return new ToolError(
      'ai-tool-invalid-arguments',
      'The arguments are not valid: with these params the address is not that of this route.',
    );
  if (status >= 500) return new RouteFailure(`The route answered ${status}.`);
  // Middleware, such as a redirect to a sign-in page, or a route that is not Nest's. Its body is not this tool's to show.
  if (status < 400 && stage === 'middleware')
    return new ToolError('ai-tool-not-authorized', 'The request did not reach its route.');
  const content = contentOf(answer) ?? null;
  const said = content === null ? [] : [wordsOf(content)];
  if (status >= 400)
    return new ToolError(
      codeOfStatus(status),
      [`${status} ${STATUS_CODES[status] ?? ''}`.trim(), ...said].join(': '),
    );
  const code = stage === 'guards' ? 'ai-tool-not-authorized' : 'ai-tool-failed';
  return new ToolError(code, ['The application refused', ...said].join(': '));
}

function contentOf(answer: RouteAnswer): Json | undefined {
  const { body, headers } = answer;
  if (body?.length === 0) return null;
  const type = headers['content-type'] ?? 'text/plain';
  const isJson = /^[^;]*\bjson\s*(;|$)/i.test(type);
  if (
    body === undefined ||
    headers['content-encoding'] ||
    !(isJson || /^text\/|\bxml\b/i.test(type))
  )
    return undefined;
  const text = hidden(body.toString(), answer);
  try {
    return isJson ? (JSON.parse(text) as Json) : text;
  } catch {
    return text;
  }
}

/** A route may repeat its caller's credential, and its result is stored. */
function hidden(text: string, { secrets }: RouteAnswer): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}

/** Goes by their names, because other headers and cookies hold ids that a result has to show. */
export function secretsIn({ cookie = '', ...headers }: IncomingHttpHeaders): string[] {
  const cookies = cookie.split(';').map((pair) => pair.trim().split(/=(.*)/s));
  return [...Object.entries(headers), ...cookies].flatMap(([name = '', value = []]) => {
    const isSecret = SECRET_NAME.test(name) && !NAMES_PERSON.test(name);
    return [value]
      .flat()
      .flatMap((whole) => whole.split(' '))
      .filter((word) => word.length >= SHORTEST_SECRET && (isSecret || JWT.test(word)))
      .flatMap((word) => [word, unescape(word)]);
  });
}
