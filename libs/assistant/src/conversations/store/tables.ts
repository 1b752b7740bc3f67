import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { ContentPart } from '../../models/index.js';
import { tableOf } from '../../platform/index.js';
import type { ApprovalConsultation, FilePart, SourcePart } from '../../wire.js';

/** Its status is not stored here: it is that of its open turn, if it has one. */
@Entity('conversations')
export class ConversationEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') kind!: 'chat' | 'thread';
  @Column('text') tenantId!: string;
  @Column('text', { nullable: true }) ownerId!: string | null;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  /** Of a thread: its subject's display name, as it was at the last input. */
  @Column('text', { nullable: true }) title!: string | null;
  /** Only 0.1.0 reads and writes it. */
  @Column('text', { nullable: true }) searchTitle!: string | null;
  @Column('integer') lastSequence!: number;
  /** How often someone's words were erased from it or edited, so that a history read earlier is known as stale. */
  @Column('integer') erasures!: number;
  /** Once set, every mutation in it needs approval. */
  @Column('boolean') hasOutsideText!: boolean;
  /** One of the application's own tools was called in it. Together with outside text, this restricts tools that send data out. */
  @Column('boolean') hasApplicationData!: boolean;
  /** A file was sent in it, so its agent is offered the tool that reads files. */
  @Column('boolean') hasFiles!: boolean;
  /** What its agent has found by searching for tools, the latest last. It gives no right to any of them. */
  @Column('text', { array: true, nullable: true }) foundToolIds!: string[] | null;
  @Column('text', { nullable: true }) subjectType!: string | null;
  @Column('text', { nullable: true }) subjectId!: string | null;
  /** Everyone who has written in the thread or started a run, whether or not they still have a role. */
  @Column('text', { array: true, nullable: true }) participantIds!: string[] | null;
  @Column('text', { nullable: true }) memory!: string | null;
  @Column('timestamptz', { nullable: true }) memoryUpdatedAt!: Date | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
  @Column('timestamptz', { nullable: true }) archivedAt!: Date | null;
}

/** A person's turn in a chat or in a thread, or a run. */
export type TurnKind = ConversationEntity['kind'] | 'run';

/** With all that the model is told of the file, so that no turn has to look it up. Only `FilePart` goes on the wire. */
export interface StoredFilePart extends FilePart {
  image?: { width: number; height: number };
  /** Of a text. `titles` are those of its first sheets. */
  extent?: { chars: number; unit?: 'page' | 'sheet'; count: number; titles: string[] };
  /** Of a short one. */
  text?: string;
}

/** A call is kept only by its id, so its status and approvals cannot go stale here. */
export type StoredPart =
  | ContentPart
  | SourcePart
  | StoredFilePart
  | {
      type: 'tool-call' | 'question';
      invocationId: string;
      /** Of a call that a consulted agent proposed. Its answer is the asker's alone, so it is kept here. */
      consultation?: ApprovalConsultation;
    };

/** A stored format: a change that an older reader would misread needs a new `version`. */
export interface MessageContent {
  version: 1;
  parts: StoredPart[];
  /** Of an application message. A trigger's has its id as `sender`. */
  title?: string;
  sender?: string;
  link?: string;
  trusted?: boolean;
  /** Of a run's input that no person wrote: those who asked for it, so that it is erased with them. */
  writtenFor?: string[];
  /** Of a person's message that waits for a run. */
  timeZone?: string;
}

@Entity('messages')
export class MessageEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') conversationId!: string;
  @Column('integer') sequence!: number;
  @Column('text') role!: 'user' | 'assistant' | 'application';
  /** Of a run's input: the run, whose turn may not exist yet. */
  @Column('uuid', { nullable: true }) turnId!: string | null;
  @Column('text', { nullable: true }) authorKind!: 'person' | 'trigger' | null;
  @Column('text', { nullable: true }) authorActorId!: string | null;
  @Column('text', { nullable: true }) clientMessageId!: string | null;
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  @Column('json') content!: MessageContent;
  @Column('timestamptz') createdAt!: Date;
  /** When a retry or an edit took its place. It stays stored, so its `clientMessageId` stays taken. */
  @Column('timestamptz', { nullable: true }) replacedAt!: Date | null;
  /** Of a replaced answer that made changes: the calls that stay in the transcript. */
  @Column('uuid', { array: true, nullable: true }) keptCallIds!: string[] | null;
}

/** What the model is given of a conversation that has outgrown its window. Places are messages' sequences. */
@Entity('summaries')
export class SummaryEntity {
  @PrimaryColumn('uuid') conversationId!: string;
  /** The model is given the messages from this place on. */
  @Column('integer') windowStart!: number;
  @Column('text', { nullable: true }) text!: string | null;
  /** Messages between this place and the window have yet to be summarized. */
  @Column('integer') coversBefore!: number;
  /** How many attempts in a row have failed, and the place that the conversation has to reach before the next. */
  @Column('integer') failures!: number;
  @Column('integer') retryAt!: number;
}

@Entity('questions')
export class QuestionEntity {
  /** That of the call which asks it. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') conversationId!: string;
  @Column('text') question!: string;
  @Column('text', { array: true }) choices!: string[];
  @Column('text') status!: 'pending' | 'answered' | 'expired' | 'withdrawn';
  @Column('text', { nullable: true }) choice!: string | null;
  @Column('timestamptz') expiresAt!: Date;
}

export type NewQuestion = Pick<QuestionEntity, 'id' | 'conversationId' | 'question' | 'choices'>;

export const CONVERSATIONS = tableOf(ConversationEntity);
export const MESSAGES = tableOf(MessageEntity, [
  'messages_conversation_id_sequence_key',
  'messages_sent_once',
  'messages_posted_once',
]);
export const SUMMARIES = tableOf(SummaryEntity);
export const QUESTIONS = tableOf(QuestionEntity, ['questions_pkey']);

// The areas above may join these, and cannot change them.
export const CONVERSATIONS_VIEW = CONVERSATIONS.view;
export const MESSAGES_VIEW = MESSAGES.view;
