import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { isRefusedSchema, transcriptViolations } from './transcript-rules.js';
import type { Answer, Wire, WireAnswer, WireReply, WireView } from './wire.js';

export interface WireRequest extends WireView {
  body: Record<string, unknown>;
  /** Settles when the response has ended or the caller has hung up. */
  closed: Promise<unknown>;
}

export const USAGE = { input: 120, output: 30, cached: 0 };

/** A provider on loopback: it gives scripted replies, and refuses what the real one would. */
export class WireServer {
  readonly requests: WireRequest[] = [];
  /** The names of tools whose schema gets a 400. */
  readonly refusedTools = new Set<string>();
  /** Gives the reply when none is scripted. */
  improvise?: () => WireReply;
  readonly violations: string[] = [];
  private readonly replies: WireReply[] = [];
  private readonly signedByCall = new Map<string, unknown>();
  private readonly server = createServer((request, response) => {
    this.handle(request, response).catch((error: unknown) => {
      this.violations.push(String(error));
      response.destroy();
    });
  });
  private lastId = 0;

  private constructor(private readonly wire: Wire) {}

  static async start(wire: Wire): Promise<WireServer> {
    const provider = new WireServer(wire);
    await once(provider.server.listen(0, '127.0.0.1'), 'listening');
    return provider;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The provider's real LangChain model, with its default retries, aimed at this server. */
  model(fields?: object): BaseChatModel {
    return this.wire.model(this.url, fields);
  }

  script(...replies: WireReply[]): void {
    this.replies.push(...replies);
  }

  /** Throws if a request was invalid or unexpected, or if replies are left over. */
  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
    if (this.replies.length > 0) this.violations.push(`${this.replies.length} replies left over`);
    if (this.violations.length > 0) throw new Error(this.violations.join('; '));
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { wire } = this;
    const body = JSON.parse(await readText(request)) as Record<string, unknown>;
    if (!request.url?.includes(wire.path)) throw new Error(`unknown path ${request.url}`);
    const view = wire.view(body as never);
    this.requests.push({ ...view, body, closed: once(response, 'close') });

    const violations = [
      ...transcriptViolations(view, wire.callIds, this.signedByCall),
      ...wire.violations(body as never),
    ];
    this.violations.push(...violations);
    const refused = view.tools.find(
      ({ name, schema }) => this.refusedTools.has(name) || isRefusedSchema(schema),
    );
    if (violations.length > 0) sendJson(response, 400, wire.error(400, violations.join('; ')));
    else if (refused) {
      sendJson(response, 400, wire.schemaError(refused.name, view.tools.indexOf(refused)));
    } else this.send(this.replies.shift() ?? this.improvise?.(), response);
  }

  private send(reply: WireReply | undefined, response: ServerResponse): void {
    if (reply === undefined) throw new Error('a request was not expected');
    if (reply === 'reset') response.destroy();
    else if ('status' in reply) {
      const body = this.wire.error(reply.status, reply.message ?? 'Not now.', reply.code);
      sendJson(response, reply.status, body, reply.headers);
    } else if ('json' in reply) sendJson(response, 200, reply.json);
    else if ('events' in reply) sendEvents(response, reply.events, 'stop');
    else {
      const answer = this.complete(reply);
      sendEvents(response, this.wire.events(answer), answer.end);
    }
  }

  private complete({ reasoning, text = [], end = 'stop', ...reply }: WireAnswer): Answer {
    const calls = (reply.calls ?? []).map(({ name, args, id = `call_${++this.lastId}` }) => {
      if (reasoning !== undefined) this.signedByCall.set(id, this.wire.signed(reasoning));
      return { id, name, args: [args].flat() };
    });
    const usage = reply.usage === undefined ? USAGE : reply.usage;
    return { reasoning, text: [text].flat(), calls, end, usage };
  }
}

function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}

function sendEvents(response: ServerResponse, events: (object | string)[], end: Answer['end']) {
  const stream = events.map((event) => {
    if (typeof event === 'string') return `data: ${event}\n\n`;
    const name = 'type' in event ? `event: ${String(event.type)}\n` : '';
    return `${name}data: ${JSON.stringify(event)}\n\n`;
  });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(stream.join(''));
  // A clean close of the socket, so that the caller reads all that was sent before it fails.
  if (end === 'drop') response.socket?.end();
  else if (end !== 'hang') response.end();
}
