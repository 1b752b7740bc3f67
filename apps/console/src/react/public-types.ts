// The package ships this file as the types of `nest-assistant/react`, so it holds nothing but types.
import type {
  AgentWork,
  Approval,
  AssistantClient,
  AssistantClientOptions,
  AssistantStatus,
  ClientContext,
  Conversation,
  Decision,
  InboxQuery,
  Message,
  PageActions,
  Proposal,
  Question,
  RatingRequest,
  Role,
} from 'nest-assistant/client';
import type { ReactElement, ReactNode } from 'react';

export interface AssistantProviderProps {
  /** Each request reads the latest. Another `baseUrl` starts afresh. */
  options: AssistantClientOptions;
  /** What the person is looking at, asked for each message. If it throws, the message goes without. */
  pageContext?: () => ClientContext | undefined | Promise<ClientContext | undefined>;
  /** An answer has ended or paused, or an undo is done, so what the page shows may have changed. */
  onTurnEnd?: (conversationId: string) => void;
  /** Of the cards. By default the person's preference, then that of the page, then the browser's. */
  lang?: string;
  /** Of the cards. By default the system's. */
  theme?: 'light' | 'dark';
  /** Tells several providers on a page apart, so that each runs its own page actions. */
  id?: string;
  children?: ReactNode;
}

/**
 * Goes around everything that uses the hooks or the card. It keeps one cache and one socket.
 *
 * @example
 * <AssistantProvider options={{ baseUrl: '/api/assistant', token: () => session.token }}>
 *   <App />
 * </AssistantProvider>
 */
export declare function AssistantProvider(props: AssistantProviderProps): ReactElement;

/** How the reading of something from the server stands. */
export interface Loading {
  /** Until the first answer or failure. */
  isLoading: boolean;
  /** Why the last reading failed. What was read before is still there, unless access has ended. */
  error: Error | null;
  reload: () => void;
}

export interface Assistant extends Loading {
  client: AssistantClient;
  /** The person, their agents and the limits. */
  status: AssistantStatus | undefined;
  /** Whether changes announce themselves. While they do not, the hooks poll. */
  isLive: boolean;
}

export declare function useAssistant(): Assistant;

/** Each resolves once the server has agreed, rejects when it refuses, and keeps its identity. */
export interface ConversationActions {
  stop: () => Promise<void>;
  /** Answers the last message again. Refused if the answer that is shown is no longer the last. */
  retry: () => Promise<void>;
  /** Takes the place of one of the person's messages, and of all that followed. Its files stay. */
  edit: (message: Message, text: string) => Promise<void>;
  /** `null` takes the rating back. */
  rate: (message: Message, rating: RatingRequest | null) => Promise<void>;
  decide: (approval: Approval, decision: Decision) => Promise<void>;
  answer: (question: Question, choice: string) => Promise<void>;
  /** One page of earlier messages, or all as far back as `until`, such as a search's `match`. */
  loadOlder: (until?: Pick<Message, 'sequence'>) => Promise<void>;
}

export interface Chat extends ConversationActions, Loading {
  conversation: Conversation | undefined;
  /** Oldest first. A message that does not change keeps its identity. */
  messages: Message[];
  /** A message is on its way, or a turn runs or waits. A chat takes no message then. */
  isBusy: boolean;
  /**
   * Sends the text with the chat's attachments, and resolves with the id of the conversation. It
   * sends nothing and gives `undefined` if an attachment is refused. Repeating it after a failure
   * never doubles the message.
   */
  send: (text: string) => Promise<string | undefined>;
}

/**
 * A conversation, live. Without an `id`, `send` creates one with the agent `agentId`.
 *
 * @example
 * const [id, setId] = useState<string>();
 * const chat = useConversation(id, { agentId: 'assistant' });
 * const ask = async (text: string) => setId((await chat.send(text)) ?? id);
 */
export declare function useConversation(
  id: string | undefined,
  options?: { agentId?: string },
): Chat;

export interface AttachedFile {
  id: number;
  file: File;
  /** Those of a new chat are `waiting` until `send` creates it. */
  status: 'waiting' | 'uploading' | 'uploaded' | 'refused';
  /** From 0 to 1. */
  progress?: number;
  /** Of a refused file: `too-many`, `too-large`, `unreadable`, or what its upload failed with. */
  error?: unknown;
}

export interface AttachedFiles {
  files: AttachedFile[];
  add: (files: Iterable<File>) => void;
  remove: (file: AttachedFile) => void;
}

/** The files that go with the next message of a conversation, or of a new chat. */
export declare function useAttachedFiles(conversationId: string | undefined): AttachedFiles;

/**
 * Offers actions to the model for as long as the component is mounted. A call gets the latest `run`.
 *
 * @example
 * usePageActions({ 'open-help': { description: 'Open the help.', run: () => setOpen(true) } });
 */
export declare function usePageActions(actions: PageActions): void;

export interface Proposals extends Loading {
  proposals: Proposal[];
  /** Resolves once the decision is recorded and `proposals` shows it. An approved call runs afterwards. */
  decide: (proposal: Proposal, decision: Decision) => Promise<void>;
}

export interface Inbox extends Proposals {
  /** With those that are not loaded yet. */
  total: number;
  hasMore: boolean;
  loadMore: () => void;
}

export type InboxFilter = Pick<InboxQuery, 'status' | 'agentId' | 'subjectType' | 'subjectId'>;

/** What the person may decide, live, soonest expiry first. */
export declare function useInbox(filter?: InboxFilter): Inbox;

export interface OpenProposals extends Proposals {
  /** The person's, on this subject. */
  role: Role | undefined;
  /** What each agent is doing on it. */
  agents: AgentWork[];
}

/** What agents have proposed on a subject and is not settled yet, live, soonest expiry first. */
export declare function useOpenProposals(subjectType: string, subjectId: string): OpenProposals;

export interface ApprovalCardProps {
  /** An `approval` part of a message, or a proposal. */
  approval: Approval;
  /** The one that holds the part. A proposal needs none. */
  conversation?: Conversation;
  className?: string;
}

/** The console's card, in a shadow root: it takes none of the page's styles, and adds none. */
export declare function ApprovalCard(props: ApprovalCardProps): ReactElement;
