import type { BaseMessage } from '@langchain/core/messages';

/** A tool's id, or its definition. */
export type ToolReference = string | { id: string };

export interface ScriptedMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

const ROLES: Record<string, ScriptedMessage['role']> = {
  human: 'user',
  ai: 'assistant',
  tool: 'tool',
};
const MAX_NAME_CHARS = 64;

/** What the model was asked, once. */
export class ScriptedRequest {
  readonly system: string;
  /** Everything after the system prompt, oldest first. */
  readonly messages: ScriptedMessage[];
  /** The tool results among the messages, parsed. */
  readonly results: unknown[];

  constructor(
    messages: BaseMessage[],
    /** The names under which the tools were offered. */
    readonly tools: string[],
    readonly mayCallTools: boolean,
    /** Aborted when the turn is cancelled or runs out of time. */
    readonly signal: AbortSignal,
  ) {
    this.system = messages
      .filter(({ type }) => type === 'system')
      .map(({ text }) => text)
      .join('\n');
    this.messages = messages.flatMap(({ type, text }) => {
      const role = ROLES[type];
      return role ? [{ role, text }] : [];
    });
    this.results = this.messages
      .filter(({ role }) => role === 'tool')
      .map(({ text }) => parseResult(text));
  }

  offers(tool: ToolReference): boolean {
    return this.tools.includes(this.nameOf(tool));
  }

  /** The name under which a tool is offered, or the one it would have. */
  nameOf(tool: ToolReference): string {
    const plain = (typeof tool === 'string' ? tool : tool.id).replace(/[^\w-]/g, '_');
    if (this.tools.includes(plain)) return plain;
    return this.tools.find((name) => isSuffixedFormOf(plain, name)) ?? plain;
  }
}

function isSuffixedFormOf(plain: string, name: string): boolean {
  const stem = /^(.*)_[0-9a-f]{6,}$/.exec(name)?.[1];
  if (stem === undefined) return false;
  return stem === plain || (name.length === MAX_NAME_CHARS && plain.startsWith(stem));
}

/** Any marking around the JSON is ignored; a result without JSON stays text. */
function parseResult(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return text;
  }
}
