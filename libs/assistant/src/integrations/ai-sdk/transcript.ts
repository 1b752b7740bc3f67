import { hashJson, sha256 } from '../../platform/index.js';
import type { FilePart, Message } from '../../wire.js';
import type { History } from '../front-ends/front-end-chats.service.js';
import type { FrontEndMessage } from '../front-ends/front-end-turns.service.js';
import { type Answer, toAnswerParts, toUserParts, type UiMessage } from './ui-messages.js';

type Stored = History['messages'][number];

/** The SDK keeps a message's id through an edit, and the store takes each id once. So an edit's id has an ending. */
const EDIT_ENDING = / edit [\da-f-]{36} ([\da-f]+)$/;

function clientIdOf({ id, clientMessageId }: Stored): string {
  return clientMessageId?.replace(EDIT_ENDING, '') ?? id;
}

function digestOf({ text, attachments }: FrontEndMessage): string {
  const files = attachments.map((each) => ('fileId' in each ? each.fileId : sha256(each.bytes)));
  return hashJson([text, ...files]);
}

export function asEditOf(replaced: Message, message: FrontEndMessage): FrontEndMessage {
  const clientMessageId = `${message.clientMessageId} edit ${replaced.id} ${digestOf(message)}`;
  return { ...message, clientMessageId, replacesMessageId: replaced.id };
}

export function isSameEdit({ clientMessageId }: Stored, message: FrontEndMessage): boolean {
  return EDIT_ENDING.exec(clientMessageId ?? '')?.[1] === digestOf(message);
}

/** A stored chat, with its messages under the ids that a client knows. */
export class Transcript {
  private readonly messages: Stored[];

  constructor(readonly history: History | undefined) {
    this.messages = history?.messages ?? [];
  }

  get lastAnswer(): Message | undefined {
    return this.messages.findLast(isAnswer);
  }

  /** The last answer, if a client can get more of it without giving anything. */
  get answerUnderWay(): Message | undefined {
    const { status, pendingAction } = this.history ?? {};
    const isUnderWay = status === 'running' || (pendingAction && !pendingAction.isClaimed);
    return isUnderWay ? this.lastAnswer : undefined;
  }

  answer(id: string): Message | undefined {
    return this.messages.find((each) => isAnswer(each) && each.id === id);
  }

  userMessage(clientId: string): Stored | undefined {
    return this.messages.findLast((each) => each.role === 'user' && clientIdOf(each) === clientId);
  }

  answerTo({ sequence }: Message): Message | undefined {
    return this.messages.find((each) => isAnswer(each) && each.sequence > sequence);
  }

  /** The person's first message behind the last one that a client has. */
  firstBehind(ids: Set<unknown>): Message | undefined {
    const known = this.messages.findLastIndex((each) => ids.has(clientIdOf(each)));
    return this.messages.slice(known + 1).find(({ role }) => role === 'user');
  }

  /** What is left of the answers that were replaced since the last real one before `message`. */
  keptBefore({ sequence }: Message): Message[] {
    const earlier = this.messages.filter((each) => each.sequence < sequence);
    return earlier.slice(earlier.findLastIndex(isAnswer) + 1).filter((each) => each.isReplaced);
  }

  /** What is left of all replaced answers that a client drops when it edits or retries `message`. */
  keptFrom(message: Message): Message[] {
    const later = this.messages.filter((each) => each.sequence > message.sequence);
    return [...this.keptBefore(message), ...later.filter((each) => each.isReplaced)];
  }

  asAnswer(message: Message): Answer {
    const { parts, status } = message;
    return { parts, status, kept: this.keptBefore(message), action: this.history?.pendingAction };
  }

  /** Without the answer that is under way: a client would add the resumed stream to it. */
  toUiMessages(linkTo: (file: FilePart) => string): UiMessage[] {
    const { answerUnderWay } = this;
    const shown = this.messages.filter((each) => !each.isReplaced && each !== answerUnderWay);
    // The SDK looks only at the last message for a reply to send, and the application may have posted since.
    const waits = ({ status }: Message): number => Number(status?.startsWith('waiting') ?? false);
    return shown
      .toSorted((a, b) => waits(a) - waits(b))
      .map((message) => {
        const { role, parts, createdAt, status, errorCode, title, sender, link } = message;
        const conversationId = this.history?.id;
        return {
          id: clientIdOf(message),
          role: role === 'user' ? role : 'assistant',
          metadata: { conversationId, createdAt, status, errorCode, title, sender, link },
          parts:
            role === 'assistant'
              ? toAnswerParts(this.asAnswer(message))
              : toUserParts(parts, linkTo),
        };
      });
  }
}

function isAnswer({ role, isReplaced }: Message): boolean {
  return role === 'assistant' && !isReplaced;
}
