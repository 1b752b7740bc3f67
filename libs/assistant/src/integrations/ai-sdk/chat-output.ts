import { STREAM_HEADERS } from '../../chat/index.js';
import type { HttpResponse } from '../../http/index.js';
import type { Message } from '../../wire.js';
import { type Listener, type OnDisconnect, streamTo } from '../front-ends/listener.js';
import { AnswerWriter, type Chunk, type Start } from './answer-writer.js';

const DONE = 'data: [DONE]\n\n';

function encode(chunks: Chunk[]): string {
  const isLast = chunks.some(({ type }) => type === 'finish' || type === 'error');
  return (
    chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('') + (isLast ? DONE : '')
  );
}

/** The response that holds one answer, or the rest of one. */
export class ChatOutput {
  private readonly listener: Listener;
  private writer: AnswerWriter;

  constructor(
    private readonly response: HttpResponse,
    onDisconnect: OnDisconnect,
    private readonly metadata: { conversationId: string; isContextCut?: true },
  ) {
    response.setHeader('X-Vercel-AI-UI-Message-Stream', 'v1');
    this.writer = new AnswerWriter(metadata);
    this.listener = streamTo(response, onDisconnect, (event) => encode(this.writer.write(event)));
  }

  /** For a turn's events. Until the first has come, it can be asked again with another start. */
  listenerFrom(start: Start): Listener {
    this.writer = new AnswerWriter(this.metadata);
    this.writer.startFrom(start);
    return this.listener;
  }

  sendStored(message: Message, start: Start): void {
    this.listenerFrom(start);
    this.response.writeHead(200, STREAM_HEADERS).end(encode(this.writer.writeStored(message)));
  }

  sendNothing(): void {
    this.response.writeHead(204, { 'Cache-Control': 'no-store' }).end();
  }
}
