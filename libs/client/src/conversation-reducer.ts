import { applyToParts } from './part-reducer.js';
import type {
  Approval,
  Conversation,
  ConversationEvent,
  Message,
  TurnEvent,
  TurnEventData,
  UploadedFile,
} from './wire/index.js';

/** Stands for the id of a person's message until `turn.started` brings the real one. */
const UNCONFIRMED_ID = 'unconfirmed';

/**
 * Adds the person's own message, which the stream does not repeat. Call it before folding the
 * events of the turn that the message starts.
 */
export function addUserMessage(
  conversation: Conversation,
  message: { text: string; files?: UploadedFile[]; authorActorId?: string },
): Conversation {
  const { text, files = [], ...author } = message;
  const fileParts = files.map((file) => ({ type: 'file' as const, ...file }));
  return append(conversation, {
    id: UNCONFIRMED_ID,
    role: 'user',
    parts: text === '' ? fileParts : [{ type: 'text', text }, ...fileParts],
    authorKind: 'person',
    ...author,
  });
}

/**
 * The conversation after one event of a stream or of the hub. Messages and parts that the event does not touch
 * keep their identity, and an event that changes nothing gives back `conversation` itself.
 *
 * @example
 * conversation = addUserMessage(conversation, { text });
 * for await (const event of turn) conversation = applyTurnEvent(conversation, event);
 */
export function applyTurnEvent(
  conversation: Conversation,
  event: TurnEvent | ConversationEvent,
): Conversation {
  if (event.type === 'message.added') return addMessage(conversation, event.data);
  if (event.type === 'turn.snapshot') return joinTurn(conversation, event.data.message);
  if (event.type === 'turn.started') return startTurn(conversation, event.data);
  if (event.type === 'turn.completed') return endTurn(conversation, event.data);
  if (event.type === 'action.requested') return { ...conversation, pendingAction: event.data };

  const next = updateMessage(conversation, indexFor(conversation, event), (answer) => {
    const parts = applyToParts(answer.parts, event);
    const updated = parts === answer.parts ? answer : { ...answer, parts };
    return withThinking(updated, event.type === 'message.thinking');
  });
  const isApproval = event.type === 'approval.required' || event.type === 'approval.updated';
  return isApproval ? trackPending(next, event.data) : next;
}

/** The mark is left out rather than `false`, so that the message ends up equal to the stored one. */
function withThinking(message: Message, isThinking: boolean): Message {
  if (isThinking === (message.isThinking ?? false)) return message;
  const changed: Message = { ...message, isThinking };
  if (!isThinking) delete changed.isThinking;
  return changed;
}

/** A deferred proposal outlives its turn, so news of a call goes to the message that holds it. */
function indexFor(conversation: Conversation, event: TurnEvent): number {
  // A node that was frozen may still send words of an answer that has ended, or been replaced.
  if (event.type === 'message.delta') {
    const { messageId } = event.data;
    const isLater = conversation.messages[answerIndex(conversation)]?.id !== messageId;
    if (isLater) return -1;
  }
  if (event.type !== 'approval.updated' && event.type !== 'tool.completed')
    return answerIndex(conversation);
  const { invocationId } = event.data;
  return conversation.messages.findLastIndex(({ parts }) =>
    parts.some((part) => part.type === 'tool-call' && part.invocationId === invocationId),
  );
}

/** A conversation has one turn at a time, so its events are about the last assistant message. */
function answerIndex({ messages }: Conversation): number {
  return messages.findLastIndex((message) => message.role === 'assistant');
}

function trackPending(conversation: Conversation, approval: Approval): Conversation {
  if (approval.status === 'pending') {
    const isAwaited = approval.mode !== 'deferred';
    return isAwaited ? { ...conversation, pendingApproval: approval } : conversation;
  }
  const { pendingApproval, thread } = conversation;
  const isOther = ({ approvalId }: { approvalId: string }) => approvalId !== approval.approvalId;
  return {
    ...conversation,
    pendingApproval: pendingApproval && isOther(pendingApproval) ? pendingApproval : null,
    ...(thread && { thread: { ...thread, decisions: thread.decisions.filter(isOther) } }),
  };
}

function startTurn(conversation: Conversation, ids: TurnEventData['turn.started']): Conversation {
  const isStored = has(conversation, ids.userMessageId);
  const messages = conversation.messages.flatMap((message): Message | [] => {
    if (message.id === UNCONFIRMED_ID) return isStored ? [] : { ...message, id: ids.userMessageId };
    if (message.id !== ids.assistantMessageId) return message;
    return { ...withThinking(message, false), status: 'running' };
  });
  const started = running({ ...conversation, messages });
  const isResumed = has(started, ids.assistantMessageId);
  // The answer is added first, since its place comes after that of every replaced message.
  const answered = isResumed
    ? started
    : append(started, {
        id: ids.assistantMessageId,
        role: 'assistant',
        parts: [],
        status: 'running',
      });
  return ids.replaced ? replace(answered, ids.replaced) : answered;
}

/** What is kept of an answer stays in its place. No decision is left open on the rest. */
function replace(
  conversation: Conversation,
  { messageIds, kept }: NonNullable<TurnEventData['turn.started']['replaced']>,
): Conversation {
  const { messages, thread } = conversation;
  const replacedIds = new Set(messageIds);
  const keptIds = new Set(kept.map(({ id }) => id));
  const closedIds = messages
    .flatMap(({ id, parts }) => (replacedIds.has(id) ? parts : []))
    .flatMap((part) => (part.type === 'approval' ? part.approvalId : []));
  const isOpen = ({ approvalId }: { approvalId: string }) => !closedIds.includes(approvalId);
  return kept.reduce(put, {
    ...conversation,
    messages: messages.filter(({ id }) => !replacedIds.has(id) || keptIds.has(id)),
    ...(thread && { thread: { ...thread, decisions: thread.decisions.filter(isOpen) } }),
  });
}

function running(conversation: Conversation): Conversation {
  return { ...withoutAction(conversation), status: 'running', pendingApproval: null };
}

function withoutAction(conversation: Conversation): Conversation {
  const rest = { ...conversation };
  delete rest.pendingAction;
  return rest;
}

function joinTurn(conversation: Conversation, answer: Message): Conversation {
  return running(put(conversation, answer));
}

/** The hub also tells a person of their own message, which may be there already without its id. */
function addMessage(conversation: Conversation, message: Message): Conversation {
  if (message.role !== 'user' || message.authorKind === 'trigger' || has(conversation, message.id))
    return put(conversation, message);
  const messages = conversation.messages.filter(
    ({ id, authorActorId = message.authorActorId }) =>
      id !== UNCONFIRMED_ID || authorActorId !== message.authorActorId,
  );
  return put({ ...conversation, messages }, message);
}

function endTurn(conversation: Conversation, end: TurnEventData['turn.completed']): Conversation {
  const { status, errorCode } = end;
  const isPaused =
    status === 'waiting-for-approval' ||
    status === 'waiting-for-answer' ||
    status === 'waiting-for-page';
  const ended = status === 'waiting-for-page' ? conversation : withoutAction(conversation);
  return {
    ...updateMessage(ended, answerIndex(conversation), (answer) => ({
      ...withThinking(answer, false),
      status,
      ...(errorCode !== null && { errorCode }),
    })),
    status: isPaused ? status : status === 'queued' ? 'running' : 'idle',
    pendingApproval: isPaused ? conversation.pendingApproval : null,
  };
}

function has({ messages }: Conversation, messageId: string): boolean {
  return messages.some(({ id }) => id === messageId);
}

function updateMessage(
  conversation: Conversation,
  index: number,
  update: (answer: Message) => Message,
): Conversation {
  const answer = conversation.messages[index];
  if (!answer) return conversation;
  const updated = update(answer);
  if (updated === answer) return conversation;
  return { ...conversation, messages: conversation.messages.with(index, updated) };
}

/** A message that only guessed its sequence, in `append`, gives way to one that knows it. */
function put(conversation: Conversation, message: Message): Conversation {
  const { messages } = conversation;
  const known = messages.findIndex(({ id }) => id === message.id);
  if (known >= 0) return { ...conversation, messages: messages.with(known, message) };
  const place = messages.findLastIndex(({ sequence }) => sequence < message.sequence) + 1;
  return { ...conversation, messages: messages.toSpliced(place, 0, message) };
}

/** The stream carries no times and a reducer reads no clock, so `createdAt` is the last one known. */
function append(
  conversation: Conversation,
  message: Omit<Message, 'sequence' | 'createdAt'>,
): Conversation {
  const sequence = (conversation.messages.at(-1)?.sequence ?? 0) + 1;
  const added: Message = { ...message, sequence, createdAt: conversation.updatedAt };
  return { ...conversation, messages: [...conversation.messages, added] };
}
