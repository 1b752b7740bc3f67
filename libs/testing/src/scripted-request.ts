import { createHash } from 'node:crypto';
import type { BaseMessage } from '@langchain/core/messages';

/** A tool's id, or its definition. That of a page's action is `page:` and its name. */
export type ToolReference = string | { id: string };

export interface ScriptedImage {
  mediaType: string;
  bytes: Buffer;
}

export interface ScriptedMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  /** Only if it has some. */
  images?: ScriptedImage[];
}

const ROLES: Record<string, ScriptedMessage['role']> = {
  human: 'user',
  ai: 'assistant',
  tool: 'tool',
};

const CONTEXT_DATA = /<context-data>\n(.*?)\n<\/context-data>(?:\n\n)?/gs;

/** What the model was asked, once. */
export class ScriptedRequest {
  /** The system prompt, and then the data that the application adds to messages, such as the time. */
  readonly system: string;
  /** Everything else, oldest first. */
  readonly messages: ScriptedMessage[];
  /** The tool results among the messages, parsed. */
  readonly results: unknown[];
  /** The images of all the messages, those of tools included, oldest first. */
  readonly images: ScriptedImage[];

  /** @internal */
  constructor(
    messages: BaseMessage[],
    /** The names under which the tools were offered. */
    readonly tools: string[],
    readonly mayCallTools: boolean,
    /** Aborted when the turn is cancelled or runs out of time. */
    readonly signal: AbortSignal,
  ) {
    const system: string[] = [];
    const takeData = (_: string, data: string): string => (system.push(data), '');
    this.messages = messages.flatMap(({ type, text, content }): ScriptedMessage[] => {
      const role = ROLES[type];
      const images = imagesIn(content);
      const shown = images.length > 0 && { images };
      if (type === 'system') system.push(text);
      if (role !== 'user') return role ? [{ role, text, ...shown }] : [];
      const written = text.replace(CONTEXT_DATA, takeData);
      return written === '' && !shown ? [] : [{ role, text: written, ...shown }];
    });
    this.system = system.join('\n');
    this.images = this.messages.flatMap(({ images = [] }) => images);
    this.results = this.messages
      .filter(({ role }) => role === 'tool')
      .map(({ text }) => parseResult(text));
  }

  offers(tool: ToolReference): boolean {
    return this.tools.includes(this.nameOf(tool));
  }

  /** The name under which a tool is offered, or the one it would have. */
  nameOf(tool: ToolReference): string {
    const id = typeof tool === 'string' ? tool : tool.id;
    // A name that had to be cut or told apart ends in the start of its id's hash.
    const suffix = `_${createHash('sha256').update(id).digest('hex').slice(0, 8)}`;
    return this.tools.find((name) => name.endsWith(suffix)) ?? id.replace(/[^\w-]/g, '_');
  }
}

function imagesIn(content: BaseMessage['content']): ScriptedImage[] {
  return (typeof content === 'string' ? [] : content).flatMap((part) => {
    if (part.type !== 'image_url') return [];
    const [head = '', data = ''] = (part.image_url as { url: string }).url.split(';base64,');
    return { mediaType: head.slice('data:'.length), bytes: Buffer.from(data, 'base64') };
  });
}

/** Any marking around the JSON is ignored; a result without JSON stays text. */
function parseResult(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return text;
  }
}
