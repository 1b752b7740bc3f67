import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from '@langchain/core/language_models/chat_models';
import {
  AIMessageChunk,
  type AIMessageChunkFields,
  type BaseMessage,
} from '@langchain/core/messages';
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { piecesOf, type ScriptedAnswer, type ScriptedReply } from './scripted-reply.js';
import { ScriptedRequest } from './scripted-request.js';

export type {
  ScriptedAnswer,
  ScriptedCall,
  ScriptedFailure,
  ScriptedPiece,
  ScriptedReply,
} from './scripted-reply.js';
export type {
  ScriptedImage,
  ScriptedMessage,
  ScriptedRequest,
  ToolReference,
} from './scripted-request.js';

interface ScriptedCallOptions extends BaseChatModelCallOptions {
  toolNames?: string[];
}

const DEFAULT_USAGE = { inputTokens: 100, outputTokens: 20 };

class ScriptedProviderError extends Error {
  /** So that a test does not sit through the usual backoff. */
  readonly headers = { 'retry-after': '0' };

  constructor(readonly status: number) {
    super(`The script fails this call with status ${status}.`);
  }
}

/**
 * A chat model that gives the replies a test has scripted, in order, and needs no provider.
 *
 * @example
 * const model = new ScriptedModel();
 * // AssistantModule.forRoot({ chatProfiles: { default: { model } }, … })
 * model.script({ calls: [{ tool: 'projects.search', input: { query: 'Apollo' } }] }, 'Found it.');
 *
 * // … send a message …
 *
 * expect(model.requests[0].offers('projects.delete')).toBe(false);
 * expect(model.requests[1].results).toEqual([{ success: true, data: [{ name: 'Apollo' }] }]);
 * model.verify();
 */
export class ScriptedModel extends BaseChatModel<ScriptedCallOptions> {
  /** The calls of turns and runs so far, oldest first. */
  readonly requests: ScriptedRequest[] = [];
  /** The calls that asked for a summary of a long conversation. They are no part of the script. */
  readonly summaryRequests: ScriptedRequest[] = [];
  /** The reply to each of those. */
  summaryReply: ScriptedReply = 'A summary of the earlier messages.';
  private readonly replies: ScriptedReply[] = [];
  private readonly surprises: string[] = [];
  private callCount = 0;

  constructor() {
    super({});
  }

  /** Adds replies. Each call of the model takes the next one. */
  script(...replies: ScriptedReply[]): this {
    this.replies.push(...replies);
    return this;
  }

  /** Throws if the model was called with no reply left, or if replies are left over. */
  verify(): void {
    const problems = [...this.surprises];
    const left = this.replies.length;
    if (left > 0) problems.push(`${left} ${left === 1 ? 'reply was' : 'replies were'} not used`);
    if (problems.length > 0) {
      throw new Error(`The model's script was not followed: ${problems.join('; ')}.`);
    }
  }

  override get profile(): BaseChatModel['profile'] {
    return { imageInputs: true, imageToolMessage: true };
  }

  override get callKeys(): string[] {
    return [...super.callKeys, 'tool_choice'];
  }

  override bindTools(tools: BindToolsInput[], options?: Partial<ScriptedCallOptions>) {
    const toolNames = tools.map((tool) => convertToOpenAITool(tool).function.name);
    return this.withConfig({ ...options, toolNames });
  }

  _llmType(): string {
    return 'scripted';
  }

  async _generate(
    messages: BaseMessage[],
    options: this['ParsedCallOptions'],
  ): Promise<ChatResult> {
    let whole = chunk({});
    for await (const next of this._streamResponseChunks(messages, options)) {
      whole = whole.concat(next);
    }
    return { generations: [whole] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    { toolNames = [], tool_choice: toolChoice, signal }: this['ParsedCallOptions'],
  ): AsyncGenerator<ChatGenerationChunk> {
    const request = new ScriptedRequest(
      messages,
      toolNames,
      toolNames.length > 0 && toolChoice !== 'none',
      signal ?? new AbortController().signal,
    );
    let usage: ScriptedAnswer['usage'] = DEFAULT_USAGE;
    for await (const piece of piecesOf(this.takeReply(request), request)) {
      const answer = typeof piece === 'string' ? { text: piece } : piece;
      if ('status' in answer) throw new ScriptedProviderError(answer.status);
      yield* this.chunksOf(answer, request);
      if (answer.usage !== undefined) usage = answer.usage;
    }
    yield lastChunk(usage);
  }

  private takeReply(request: ScriptedRequest): ScriptedReply {
    if (request.system.startsWith('<summary-task>')) {
      this.summaryRequests.push(request);
      return this.summaryReply;
    }
    this.requests.push(request);
    const reply = this.replies.shift();
    if (reply !== undefined) return reply;
    const lastText = JSON.stringify(request.messages.at(-1)?.text ?? '');
    const surprise = `call ${this.requests.length} was unexpected, after the message ${lastText}`;
    this.surprises.push(surprise);
    throw new Error(`The script has no reply left: ${surprise}.`);
  }

  private *chunksOf(
    { text = [], calls = [] }: ScriptedAnswer,
    request: ScriptedRequest,
  ): Generator<ChatGenerationChunk> {
    for (const content of [text].flat()) yield chunk({ content });
    for (const { tool, input } of calls) {
      const index = ++this.callCount;
      const call = { index, id: `call_${index}`, name: request.nameOf(tool) };
      yield chunk({ tool_call_chunks: [{ ...call, args: JSON.stringify(input) }] });
    }
  }
}

function lastChunk(usage: ScriptedAnswer['usage']): ChatGenerationChunk {
  return chunk({
    response_metadata: { finish_reason: 'stop' },
    usage_metadata: usage
      ? {
          input_tokens: usage.inputTokens,
          output_tokens: usage.outputTokens,
          total_tokens: usage.inputTokens + usage.outputTokens,
        }
      : undefined,
  });
}

function chunk(fields: AIMessageChunkFields): ChatGenerationChunk {
  const message = new AIMessageChunk({ content: '', ...fields });
  return new ChatGenerationChunk({ message, text: message.text });
}
