import { IsOptional, IsString } from 'class-validator';
import { z } from 'zod';
import {
  aiSdkRequestSchema,
  AssistantController,
  BodyLimit,
  CurrentCaller,
  Describe,
  Endpoint,
  HostServer,
  type HttpResponse,
  PathParam,
  RawResponse,
  UncheckedBody,
  ValidQuery,
} from '../../http/index.js';
import type { Caller } from '../../platform/index.js';
import { maxRequestBytes } from '../front-ends/attachments.js';
import { FrontEndChats } from '../front-ends/front-end-chats.service.js';
import { AiSdkChats } from './ai-sdk-chats.service.js';
import { readChatInput } from './chat-input.js';
import { ChatOutput } from './chat-output.js';

const UI_STREAM = { mediaTypes: ['text/event-stream'], item: z.looseObject({ type: z.string() }) };

const historySchema = z.object({
  conversationId: z.string().nullable().describe('`null` before the first message.'),
  messages: z.array(
    z.object({
      id: z.string(),
      role: z.enum(['user', 'assistant']),
      metadata: z.unknown(),
      parts: z.array(z.unknown()),
    }),
  ),
  hasOlderMessages: z.boolean(),
  runningMessageId: z
    .string()
    .nullable()
    .describe('The answer that is under way. It is not in `messages`, and comes from the stream.'),
});

class ResumeDto {
  @Describe('An answer to send also if it has ended meanwhile.')
  @IsOptional()
  @IsString()
  messageId?: string;
}

@AssistantController('Protocols', 'ai-sdk')
export class AiSdkController {
  constructor(
    private readonly chats: FrontEndChats,
    private readonly sdk: AiSdkChats,
    server: HostServer,
  ) {
    // A long chat outgrows the limit of the host's JSON parser, and is held only for someone who has signed in.
    server.keepBodyFromHost('ai-sdk', 'after-sign-in');
  }

  @Endpoint('POST :agentId', {
    id: 'sendAiSdkMessages',
    summary: "Chat over the AI SDK's UI message stream. Each chunk is in a `data` line.",
    answers: { 200: UI_STREAM },
    refusals: [409, 415, 422, 429],
  })
  @BodyLimit(maxRequestBytes)
  async send(
    @CurrentCaller() caller: Caller,
    @PathParam('agentId') agentId: string,
    @UncheckedBody(aiSdkRequestSchema.meta({ title: 'AiSdkRequest' }))
    body: Record<string, unknown>,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const input = readChatInput(body);
    const chat = await this.chats.named('ai-sdk', caller, agentId, input.chatName);
    const metadata = { conversationId: chat.id, isContextCut: input.isContextCut || undefined };
    const output = new ChatOutput(response, input.onDisconnect, metadata);
    await this.sdk.answer({ chat, input, output });
  }

  @Endpoint('GET :agentId/:chatId', {
    id: 'getAiSdkMessages',
    summary: "A chat's history, as the AI SDK's UI messages.",
    answers: { 200: historySchema },
  })
  async history(
    @CurrentCaller() caller: Caller,
    @PathParam('agentId') agentId: string,
    @PathParam('chatId') name: string,
  ): Promise<z.infer<typeof historySchema>> {
    return this.sdk.history(await this.chats.named('ai-sdk', caller, agentId, name));
  }

  @Endpoint('GET :agentId/:chatId/stream', {
    id: 'resumeAiSdkStream',
    summary: 'The answer that is under way, from its start, if there is one.',
    answers: { 200: UI_STREAM, 204: null },
  })
  async resume(
    @CurrentCaller() caller: Caller,
    @PathParam('agentId') agentId: string,
    @PathParam('chatId') name: string,
    @ValidQuery() { messageId }: ResumeDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const chat = await this.chats.named('ai-sdk', caller, agentId, name);
    const output = new ChatOutput(response, 'continue', { conversationId: chat.id });
    await this.sdk.resume(chat, output, messageId);
  }
}
