import { Injectable } from '@nestjs/common';
import { type Agent, Agents } from '../../agents/index.js';
import { Chats } from '../../chat/index.js';
import { MessagesRepository } from '../../conversations/index.js';
import { PublicAddress } from '../../http/index.js';
import { AssistantError, type Caller, Database, idFrom, tenantKey } from '../../platform/index.js';
import type { Conversation, FilePart, Message, RefusalCode } from '../../wire.js';

const MAX_HISTORY_MESSAGES = 500;

/** Each is a part of the ids of stored chats, and cannot change. */
const ID_KEYS = { 'ag-ui': 'agUiThread', 'ai-sdk': 'aiSdkChat' };

/** A chat that a front end has named. It is stored with its first message. */
export interface NamedChat {
  protocol: keyof typeof ID_KEYS;
  caller: Caller;
  agent: Agent;
  id: string;
}

export interface History extends Conversation {
  messages: (Message & { clientMessageId?: string | null })[];
}

export function isRefusal(error: unknown, ...codes: RefusalCode[]): error is AssistantError {
  return error instanceof AssistantError && codes.includes(error.code);
}

/** Finds and reads the chats of front ends that choose their own ids. */
@Injectable()
export class FrontEndChats {
  constructor(
    private readonly agents: Agents,
    private readonly chats: Chats,
    private readonly database: Database,
    private readonly stored: MessagesRepository,
    private readonly address: PublicAddress,
  ) {}

  /** The actor is part of the hash, so a client's name cannot lead to anyone else's conversation. */
  async named(
    protocol: NamedChat['protocol'],
    caller: Caller,
    agentId: string,
    name: string,
  ): Promise<NamedChat> {
    const { actor } = caller;
    const agent = await this.agents.require(actor, agentId);
    const id = idFrom({
      tenantId: tenantKey(actor),
      actorId: actor.id,
      agentId: agent.id,
      // Escaped, since canonical JSON has no place for half a surrogate pair.
      [ID_KEYS[protocol]]: JSON.stringify(name),
    });
    return { protocol, caller, agent, id };
  }

  /** With its newest page of messages. `undefined` before its first message. */
  async find({ caller, id }: NamedChat): Promise<Conversation | undefined> {
    return this.chats.get(caller, id).catch((error: unknown) => {
      if (isRefusal(error, 'assistant-conversation-not-found')) return undefined;
      throw error;
    });
  }

  /** A client drops whatever a history leaves out, so one page would cut a long chat short. */
  async historyOf(chat: NamedChat): Promise<History | undefined> {
    const newest = await this.find(chat);
    if (newest === undefined) return undefined;
    const messages = [...newest.messages];
    let page = newest;
    while (page.hasOlderMessages && messages.length < MAX_HISTORY_MESSAGES) {
      page = await this.chats.get(chat.caller, chat.id, messages[0]?.sequence);
      messages.unshift(...page.messages);
    }
    const { hasOlderMessages } = page;
    return { ...newest, hasOlderMessages, messages: await this.withClientIds(chat, messages) };
  }

  linkTo(chat: NamedChat, file: FilePart): string {
    return `${this.address.apiPath}/conversations/${chat.id}/files/${file.id}`;
  }

  /** A person's messages must keep the client's ids, or the next request would pass for a new message. */
  private async withClientIds(chat: NamedChat, messages: Message[]): Promise<History['messages']> {
    const end = (messages.at(-1)?.sequence ?? 0) + 1;
    const { rows } = await this.database.read({
      rows: this.stored.window(chat.id, messages.length, end).messages,
    });
    const clientIds = new Map(rows.map(({ id, clientMessageId }) => [id, clientMessageId]));
    return messages.map((message) => ({ ...message, clientMessageId: clientIds.get(message.id) }));
  }
}
