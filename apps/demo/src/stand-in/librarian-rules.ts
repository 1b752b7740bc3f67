import { escapeMarkdown } from 'nest-assistant';
import { LIBRARIAN_TASK } from '../assistant/librarian.agent.js';
import { explain, type Move, type ToolResult } from './rules.js';

const EXAMPLES = `I follow a few fixed rules, so try one of these:

- Who can approve a proposal?
- Remember that I work in Tromsø
- What do you know about me?
- Drop a file on the chat`;

const TO_REMEMBER = /^\s*(?:please\s+)?(?:remember|onthoud)\b(?:\s+(?:that|dat)\b)?[\s:,]*(.+)/is;
const TO_FORGET = /^\s*(?:please\s+)?(?:forget|vergeet)\b(?:\s+(?:that|dat)\b)?[\s:,]*(.+)/is;
const OF_ONESELF = /^\s*(?:I (?:am|work|live|prefer|like)|I['’]m|my name is)\b[^?]*$/i;
const ABOUT_MEMORY =
  /\b(?:about|of) me\b|\bwho am I\b|\bdo you remember\b|\bdo I (?:work|live|like|prefer)\b/i;
/** Those are for the rules of the project assistant. */
const ABOUT_A_PROJECT = /\b(?:apollo|borealis|delta|echo)\b/i;

/** Nothing unless the instructions are the librarian's, and the message is not about one project. */
export function nextMoveOfLibrarian(
  instructions: string,
  message: string,
  [result]: ToolResult[],
): Move | undefined {
  if (!instructions.includes(LIBRARIAN_TASK)) return undefined;
  const memories = memoriesIn(instructions);
  const fact = TO_REMEMBER.exec(message)?.[1] ?? OF_ONESELF.exec(message)?.[0];
  const dropped = TO_FORGET.exec(message)?.[1]?.toLowerCase().replace(/\.$/, '');
  if (fact === undefined && dropped === undefined) {
    if (ABOUT_MEMORY.test(message)) return { say: recall(memories) };
    if (ABOUT_A_PROJECT.test(message)) return undefined;
    return result
      ? answer(result)
      : { call: 'assistant.knowledge.search', input: { query: message } };
  }
  if (result?.success) return { say: fact ? 'I will remember that.' : 'I have forgotten that.' };
  if (result?.code === 'ai-tool-not-authorized') return { say: 'You have turned memory off.' };
  if (result) return { say: explain(result) };
  if (fact) return { call: 'assistant.person.remember', input: { text: fact } };
  const text = memories.find((each) => each.toLowerCase().includes(dropped ?? ''));
  return text ? { call: 'assistant.person.forget', input: { text } } : { say: recall(memories) };
}

function memoriesIn(instructions: string): string[] {
  const lines = /<memories>\n.*\n([^]*?)\n<\/memories>/.exec(instructions)?.[1]?.split('\n') ?? [];
  return lines.map((line) => JSON.parse(line) as string);
}

function recall(memories: string[]): string {
  if (memories.length === 0) return `I remember nothing of you.\n\n${EXAMPLES}`;
  return `You have told me:\n\n${memories.map((text) => `- ${escapeMarkdown(text)}`).join('\n')}`;
}

/** It cannot write an answer of its own, so it quotes the best passage. */
function answer(result: ToolResult): Move {
  if (!result.success) return { say: explain(result) };
  const [best] = (result.data as { passages: { cite: string; text: string }[] }).passages;
  if (best === undefined) return { say: `The help centre has nothing on that.\n\n${EXAMPLES}` };
  return { say: `The help centre says: “${escapeMarkdown(best.text)}” ${best.cite}` };
}
