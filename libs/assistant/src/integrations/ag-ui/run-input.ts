import { Allow, IsArray, IsIn, IsObject, IsOptional, IsString } from 'class-validator';
import {
  type AgUiRunRequest,
  IsNotBlank,
  MaxChars,
  MaxItems,
  validated,
} from '../../http/index.js';
import { cleanText, invalidField, isRecord } from '../../platform/index.js';
import {
  type Attachment,
  attachmentAt,
  attachmentIn,
  attachmentRefusal,
} from '../front-ends/attachments.js';
import type { FrontEndMessage } from '../front-ends/front-end-turns.service.js';
import type { OnDisconnect } from '../front-ends/listener.js';
import { type PageInput, withNotes } from '../front-ends/page.js';
import type { ActionResult } from '../front-ends/replies.js';
import { jsonOrText } from '../front-ends/shown.js';
import { readReply, type Reply } from './interrupts.js';

/** A `tool` message of the client's. */
interface ClientResult {
  id: string;
  content?: unknown;
  error?: unknown;
}

export interface AgUiRunInput extends Pick<AgUiRunRequest, 'threadId' | 'runId'>, PageInput {
  /** The person's newest, which may have been answered already. */
  message?: FrontEndMessage;
  reply?: Reply;
  /** By the id of their call. Only that of an action which the turn waits for is believed. */
  results: Map<string, ClientResult>;
  onDisconnect: OnDisconnect;
}

class RunDto implements Record<keyof AgUiRunRequest, unknown> {
  @IsString() threadId!: string;
  @IsString() runId!: string;
  @IsArray() @IsObject({ each: true }) messages!: Record<string, unknown>[];
  @IsArray() @MaxItems(1) @IsObject({ each: true }) resume: object[] = [];
  @Allow() tools: unknown;
  @Allow() context: unknown;
  @Allow() forwardedProps: unknown;
}

class ForwardedDto {
  @IsIn(['cancel', 'continue']) onDisconnect: OnDisconnect = 'cancel';
  @IsOptional() clientContext?: unknown;
}

class UserMessageDto {
  @IsString() @IsNotBlank() @MaxChars(200) id!: string;
  @Allow() content: unknown;
  @Allow() attachments: unknown;
  @Allow() image: unknown;
}

export function readRunInput(body: Record<string, unknown>): AgUiRunInput {
  const { messages, resume, tools, context, forwardedProps } = validated(RunDto, body);
  // As they were sent, and not cleaned: they are only hashed and echoed.
  const { threadId, runId } = body as Pick<AgUiRunRequest, 'threadId' | 'runId'>;
  const forwarded = validated(ForwardedDto, isRecord(forwardedProps) ? forwardedProps : {});
  const newest = messages.findLast(({ role }) => role === 'user');
  return {
    threadId,
    runId,
    message: newest && readMessage(newest),
    reply: resume[0] && readReply(resume[0]),
    results: resultsIn(messages),
    tools: Array.isArray(tools) ? tools.filter(isRecord) : [],
    ...withNotes(forwarded.clientContext, context),
    onDisconnect: forwarded.onDisconnect,
  };
}

/** What the client says that came of a call, if it says anything. */
export function actionResultIn(
  { results }: AgUiRunInput,
  invocationId: string,
): ActionResult | undefined {
  const given = results.get(invocationId);
  if (given === undefined) return undefined;
  const { content, error } = given;
  if (error) return { kind: 'result', invocationId, status: 'failed', result: error };
  const result = typeof content === 'string' ? jsonOrText(content) : content;
  return { kind: 'result', invocationId, status: 'succeeded', result };
}

function resultsIn(messages: Record<string, unknown>[]): AgUiRunInput['results'] {
  const results: AgUiRunInput['results'] = new Map();
  for (const { role, id, toolCallId, content, error } of messages)
    if (role === 'tool' && typeof id === 'string' && typeof toolCallId === 'string')
      results.set(toolCallId, { id, content, error });
  return results;
}

function readMessage(message: object): FrontEndMessage {
  const { id, content, attachments, image } = validated(UserMessageDto, message);
  // The protocol has them as parts of the content, but some front ends put them beside it.
  if ([attachments, image].flat().some(Boolean))
    throw attachmentRefusal("An attachment must be a part of the message's content.");
  if (typeof content === 'string') return { clientMessageId: id, text: content, attachments: [] };
  if (!Array.isArray(content))
    throw invalidField(
      'content',
      'invalid',
      "A user message's content is text or a list of parts.",
    );
  const texts = content.filter(isText).map(({ text }) => text);
  return {
    clientMessageId: id,
    text: cleanText(texts.join('\n')),
    attachments: content.filter((part) => !isText(part)).map(readAttachment),
  };
}

function isText(part: unknown): part is { text: string } {
  return isRecord(part) && part.type === 'text' && typeof part.text === 'string';
}

function readAttachment(part: unknown): Attachment {
  const { type, source, metadata, filename, data, url } = isRecord(part) ? part : {};
  // The one kind of attachment that the protocol had before its version 1.0.
  if (type === 'binary') return data ? attachmentIn(data, filename) : attachmentAt(url, filename);
  if (!isRecord(source))
    throw attachmentRefusal('A part of the content is neither text nor an attachment.');
  const name = isRecord(metadata) ? metadata.filename : undefined;
  return (source.type === 'data' ? attachmentIn : attachmentAt)(source.value, name);
}
