import {
  AssistantError,
  type Condition,
  isLongerThan,
  type Limits,
  type Write,
} from '../platform/index.js';
import type { Message, Part, Question } from '../wire.js';
import type { MessageEntity, NewQuestion, StoredFilePart, StoredPart } from './store/tables.js';

type Shown = Pick<MessageEntity, 'id' | 'sequence' | 'role' | 'createdAt' | 'content'> &
  Partial<Pick<MessageEntity, 'authorKind' | 'authorActorId' | 'keptCallIds'>>;

/** The files of a message that is about to be stored, and their share in the statement that stores it. */
export interface FilesToSend {
  parts: StoredFilePart[];
  areThere: Condition;
  markSent: Write;
}

/** A message of only files has an empty text, which is left out. */
export function toPlainParts(part: StoredPart): Part[] {
  if (part.type === 'text') return part.text === '' ? [] : [part];
  if (part.type !== 'file') return [];
  const { type, id, name, mediaType, size } = part;
  return [{ type, id, name, mediaType, size }];
}

/** The wire form with only text and files. Only an assistant's message has other parts. */
export function toPlainMessage(message: Shown): Message {
  const { id, sequence, role, createdAt, content, authorKind, authorActorId } = message;
  const { title, sender, link } = content;
  return {
    id,
    sequence,
    role,
    createdAt: createdAt.toISOString(),
    parts: content.parts.flatMap(toPlainParts),
    authorKind: authorKind ?? undefined,
    authorActorId: authorActorId ?? undefined,
    title,
    sender,
    link,
    isReplaced: message.keptCallIds ? true : undefined,
  };
}

/** Of a replaced answer only the calls are left that made changes. */
export function inTranscript<Row extends Pick<MessageEntity, 'content' | 'keptCallIds'>>(
  message: Row,
): Row {
  const { content, keptCallIds } = message;
  if (keptCallIds === null) return message;
  const parts = content.parts.filter(
    (part) => part.type === 'tool-call' && keptCallIds.includes(part.invocationId),
  );
  return { ...message, content: { ...content, parts } };
}

export function toQuestion({ id, question, choices }: NewQuestion, expiresAt: Date): Question {
  return { questionId: id, question, choices, expiresAt: expiresAt.toISOString() };
}

export function expectWithinLimit(text: string, { maxMessageChars }: Limits): void {
  if (!isLongerThan(text, maxMessageChars)) return;
  const message = `The message has more than ${maxMessageChars} characters.`;
  throw new AssistantError('assistant-message-too-long', { message });
}
