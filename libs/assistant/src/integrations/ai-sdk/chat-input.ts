import { Allow, IsArray, IsBoolean, IsIn, IsObject, IsOptional, IsString } from 'class-validator';
import { ReasonDto } from '../../approvals/index.js';
import { AnswerDto } from '../../chat/index.js';
import { type AiSdkRequest, IsNotBlank, MaxChars, validated } from '../../http/index.js';
import { cleanText, invalidField, isRecord } from '../../platform/index.js';
import type { Conversation } from '../../wire.js';
import { attachmentAt, attachmentRefusal } from '../front-ends/attachments.js';
import type { FrontEndMessage } from '../front-ends/front-end-turns.service.js';
import type { OnDisconnect } from '../front-ends/listener.js';
import { type PageInput, withNotes } from '../front-ends/page.js';
import { openQuestionOf, readBoundId, type Resolution } from '../front-ends/replies.js';

type Fields = Record<string, unknown>;

/** An answer as the client has it. */
export interface ClientAnswer {
  id: string;
  parts: Fields[];
}

export interface ChatInput extends PageInput {
  chatName: string;
  /** The person's newest, which may have been answered already. */
  message?: FrontEndMessage;
  /** The answer that is to go on. With one, `message` is not new. */
  continued?: ClientAnswer;
  /** The last one in the request. */
  lastAnswer?: ClientAnswer;
  editedId?: string;
  isRegenerating: boolean;
  /** The ids in the request, if a new message is to replace what is stored behind those. */
  keptIds?: Set<unknown>;
  onDisconnect: OnDisconnect;
}

class ChatDto implements Record<keyof AiSdkRequest, unknown> {
  @IsString() id!: string;
  @IsArray() @IsObject({ each: true }) messages!: Fields[];
  @Allow() message: unknown;
  @IsIn(['submit-message', 'regenerate-message']) trigger = 'submit-message';
  @IsOptional() @IsString() messageId: string | undefined;
  @IsObject() tools: Fields = {};
  @IsString() system = '';
  @IsBoolean() replacesMissing = false;
  @Allow() clientContext: unknown;
  @IsIn(['cancel', 'continue']) onDisconnect: OnDisconnect = 'cancel';
}

class UserMessageDto {
  @IsString() @IsNotBlank() @MaxChars(200) id!: string;
  @IsArray() @IsObject({ each: true }) parts!: Fields[];
}

class ApprovalDto extends ReasonDto {
  @IsString() id!: string;
  @IsBoolean() approved!: boolean;
}

export function readChatInput(body: Fields): ChatInput {
  // The SDK's guides have a client send only its last message to a server that stores the chat.
  const isLastOnly = body.messages === undefined && isRecord(body.message);
  const whole = isLastOnly ? { ...body, messages: [body.message], replacesMissing: false } : body;
  const { messages, messageId, system, ...request } = validated(ChatDto, whole);
  const isRegenerating = request.trigger === 'regenerate-message';
  const named = messages.findLast(({ id }) => messageId !== undefined && id === messageId);
  const last = messages.findLast(({ role }) => role === 'user' || role === 'assistant');
  const continued = isRegenerating ? undefined : asAnswer(named ?? last);
  const newest = messages.findLast(({ role }) => role === 'user');
  const notes = system ? [{ description: 'What the page says of itself', value: system }] : [];
  return {
    // As it was sent, and not cleaned: it is only hashed.
    chatName: body.id as string,
    message: continued || !newest ? undefined : readMessage(newest),
    continued,
    lastAnswer: asAnswer(messages.findLast(({ role }) => role === 'assistant')),
    editedId: isRegenerating || continued ? undefined : messageId,
    isRegenerating,
    keptIds: request.replacesMissing ? new Set(messages.map(({ id }) => id)) : undefined,
    tools: Object.entries(request.tools).map(([name, tool]) => ({
      ...(isRecord(tool) ? tool : {}),
      name,
    })),
    ...withNotes(request.clientContext, notes),
    onDisconnect: request.onDisconnect,
  };
}

function asAnswer(message: Fields | undefined): ClientAnswer | undefined {
  if (message?.role !== 'assistant') return undefined;
  const { id, parts } = message;
  return {
    id: typeof id === 'string' ? id : '',
    parts: Array.isArray(parts) ? parts.filter(isRecord) : [],
  };
}

function readMessage(message: Fields): FrontEndMessage {
  const { id, parts } = validated(UserMessageDto, message);
  const texts = parts.filter(({ type }) => type !== 'file').map(textOf);
  const files = parts.filter(({ type }) => type === 'file');
  return {
    clientMessageId: id,
    text: cleanText(texts.join('\n')),
    attachments: files.map(({ url, filename }) => attachmentAt(url, filename)),
  };
}

function textOf({ type, text }: Fields): string {
  if (type === 'text' && typeof text === 'string') return text;
  throw attachmentRefusal('A user message can have only text parts and file parts.');
}

/** The newest decision in a client's answer. The store checks its id, and has the arguments. */
export function decisionIn({ parts }: ClientAnswer): Resolution | undefined {
  const given = parts.findLast(({ state }) => state === 'approval-responded')?.approval;
  if (!isRecord(given)) return undefined;
  const { id, approved, reason } = validated(ApprovalDto, given);
  const approval = readBoundId(id);
  if (!approval) throw invalidField('id', 'invalid', 'The id is not that of an approval.');
  return { kind: 'decision', ...approval, decision: approved ? 'approve' : 'reject', reason };
}

/** The client's output for the question or action that the turn waits for. Any other is passed over. */
export function outputIn({ parts }: ClientAnswer, chat: Conversation): Resolution | undefined {
  const { pendingAction } = chat;
  const awaitedId = pendingAction?.invocationId ?? openQuestionOf(chat)?.questionId;
  if (awaitedId === undefined) return undefined;
  const { state, output, errorText } =
    parts.findLast((part) => part.toolCallId === awaitedId) ?? {};
  const action = { kind: 'result', invocationId: awaitedId } as const;
  if (pendingAction && state === 'output-error')
    return { ...action, status: 'failed', result: errorText };
  if (state !== 'output-available') return undefined;
  if (pendingAction) return { ...action, status: 'succeeded', result: output };
  const { choice } = validated(AnswerDto, isRecord(output) ? output : { choice: output });
  return { kind: 'answer', questionId: awaitedId, choice };
}
