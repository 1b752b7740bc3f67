import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from '@langchain/core/language_models/chat_models';
import {
  AIMessageChunk,
  type AIMessageChunkFields,
  type BaseMessage,
  type UsageMetadata,
} from '@langchain/core/messages';
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import type { ClientContext } from 'nest-assistant/client';
import { FILES, nextMoveOnFiles } from './file-rules.js';
import { nextMoveOfLibrarian } from './librarian-rules.js';
import { nextMoveOfOperator } from './operator-rules.js';
import { nextMoveOnPage } from './page-rules.js';
import { nextMoveOfPlanner } from './planner-rules.js';
import { type Move, nextMove, type ToolResult } from './rules.js';
import { nextMoveInThread } from './thread-rules.js';

export const STAND_IN_NOTICE =
  'A rule-based stand-in is answering, not a language model. Set MODEL to use a real one.';

/** Slow enough to see that an answer is streamed. */
const WORD_DELAY_MS = 15;
const CHARS_PER_TOKEN = 4;
/** What the assistant adds to a message, such as the time and the person's screen. */
const CONTEXT_DATA = /<context-data>.*?<\/context-data>\s*/gs;
const NO_SUMMARY: Move = { say: 'There were earlier messages, which rules cannot summarize.' };

interface CallOptions extends BaseChatModelCallOptions {
  toolNames?: string[];
}

function chunk(fields: AIMessageChunkFields): ChatGenerationChunk {
  const message = new AIMessageChunk({ content: '', ...fields });
  return new ChatGenerationChunk({ message, text: message.text });
}

function projectOnScreen(instructions: string): string | undefined {
  const json = /<user-screen>[^{]*(\{.*\})/.exec(instructions)?.[1];
  const { entities } = JSON.parse(json ?? '{}') as Partial<ClientContext>;
  return entities?.find(({ type }) => type === 'project')?.id;
}

/** Rules use no tokens. This is roughly what a model would, so that the usage charts show something. */
function usageOf(messages: BaseMessage[], move: Move): UsageMetadata {
  const tokensIn = (text: string) => Math.ceil(text.length / CHARS_PER_TOKEN);
  const input = tokensIn(messages.map(({ text }) => text).join(''));
  const output = tokensIn(JSON.stringify(move));
  return { input_tokens: input, output_tokens: output, total_tokens: input + output };
}

/** Lets the demo run with no key. To the assistant it is a LangChain chat model like any other. */
export class StandInModel extends BaseChatModel<CallOptions> {
  constructor() {
    super({});
  }

  _llmType(): string {
    return 'stand-in';
  }

  /** Its rules know the demo's tools already, and only need to hear which of them are on offer. */
  override bindTools(tools: BindToolsInput[]): ReturnType<StandInModel['withConfig']> {
    return this.withConfig({
      toolNames: tools.map((tool) => convertToOpenAITool(tool).function.name),
    });
  }

  async _generate(
    messages: BaseMessage[],
    options: this['ParsedCallOptions'],
  ): Promise<ChatResult> {
    let whole = chunk({});
    for await (const next of this._streamResponseChunks(messages, options))
      whole = whole.concat(next);
    return { generations: [whole] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    { signal, toolNames = [] }: this['ParsedCallOptions'],
  ): AsyncGenerator<ChatGenerationChunk> {
    const textsOf = (wanted: string): string[] =>
      messages.filter(({ type }) => type === wanted).map(({ text }) => text);
    const results = textsOf('tool').map((text) => JSON.parse(text) as ToolResult);
    const sent = textsOf('human').map((text) => text.replace(CONTEXT_DATA, ''));
    const written = sent.map((text) => text.replace(FILES, ''));
    const context = textsOf('human').at(-1)?.match(CONTEXT_DATA) ?? [];
    const instructions = [...textsOf('system'), ...context].join('\n');
    const move = instructions.startsWith('<summary-task>')
      ? NO_SUMMARY
      : (nextMoveOnFiles(sent.at(-1) ?? '', results) ??
        nextMoveInThread(instructions, written.at(-1) ?? '', results) ??
        nextMoveOfOperator(instructions, written.at(-1) ?? '', results) ??
        nextMoveOfPlanner(instructions, written.at(-1) ?? '', results) ??
        nextMoveOfLibrarian(instructions, written.at(-1) ?? '', results) ??
        nextMoveOnPage(written.at(-1) ?? '', results, toolNames) ??
        nextMove(written, results, projectOnScreen(instructions)));
    if ('say' in move) {
      for (const word of move.say.split(/(?<= )/)) {
        yield chunk({ content: word });
        await sleep(WORD_DELAY_MS, undefined, { signal });
      }
    } else {
      const tool_call_chunks = ('calls' in move ? move.calls : [move]).map(
        ({ call, input }, index) => ({
          id: randomUUID(),
          index,
          name: call,
          args: JSON.stringify(input),
        }),
      );
      yield chunk({ tool_call_chunks });
    }
    const usage_metadata = usageOf(messages, move);
    yield chunk({ response_metadata: { finish_reason: 'stop' }, usage_metadata });
  }
}
