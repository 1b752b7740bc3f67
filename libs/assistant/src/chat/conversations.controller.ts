import {
  AssistantController,
  CurrentActor,
  CurrentCaller,
  Endpoint,
  PathId,
  ValidBody,
  ValidQuery,
} from '../http/index.js';
import type { Actor, Caller } from '../platform/index.js';
import {
  type Conversation,
  conversationSchema,
  type ConversationSummary,
  conversationSummarySchema,
  type Page,
  pageSchema,
} from '../wire.js';
import {
  CreateConversationDto,
  GetConversationDto,
  ListConversationsDto,
  RenameConversationDto,
} from './chat.dto.js';
import { Chats } from './chats.service.js';

@AssistantController('Chat', 'conversations')
export class ConversationsController {
  constructor(private readonly chats: Chats) {}

  @Endpoint('GET', {
    id: 'listConversations',
    summary:
      "The caller's chats, newest activity first. `search` finds words in titles and messages.",
    answers: { 200: pageSchema(conversationSummarySchema) },
  })
  list(
    @CurrentActor() actor: Actor,
    @ValidQuery() query: ListConversationsDto,
  ): Promise<Page<ConversationSummary>> {
    return this.chats.list(actor, query);
  }

  @Endpoint('POST', {
    id: 'createConversation',
    summary: 'Begin a chat.',
    answers: { 201: conversationSchema },
    refusals: [404, 409],
  })
  create(
    @CurrentCaller() caller: Caller,
    @ValidBody() body: CreateConversationDto,
  ): Promise<Conversation> {
    return this.chats.create(caller, body);
  }

  @Endpoint('GET :id', {
    id: 'getConversation',
    summary: 'A conversation with its newest messages, or those before a sequence.',
    answers: { 200: conversationSchema },
  })
  get(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @ValidQuery() { before }: GetConversationDto,
  ): Promise<Conversation> {
    return this.chats.get(caller, id, before);
  }

  @Endpoint('PATCH :id', {
    id: 'renameConversation',
    summary: 'Rename a chat.',
    answers: { 200: conversationSchema },
  })
  rename(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @ValidBody() { title }: RenameConversationDto,
  ): Promise<Conversation> {
    return this.chats.rename(caller, id, title);
  }

  @Endpoint('DELETE :id', {
    id: 'deleteConversation',
    summary: 'Cancel the turn of a chat, and hide the chat.',
    answers: { 204: null },
  })
  async delete(@CurrentCaller() caller: Caller, @PathId('id') id: string): Promise<void> {
    await this.chats.delete(caller, id);
  }

  @Endpoint('POST :id/cancel', {
    id: 'cancelTurn',
    summary: 'Cancel the open turn, if there is one.',
    answers: { 202: null },
  })
  async cancel(@CurrentCaller() caller: Caller, @PathId('id') id: string): Promise<void> {
    await this.chats.cancel(caller, id);
  }
}
