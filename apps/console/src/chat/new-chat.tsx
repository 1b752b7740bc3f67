import { useMutation } from '@tanstack/react-query';
import { ArrowUpRight, MessageSquareOff } from 'lucide-react';
import type { AgentSummary } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../i18n/texts';
import { useConversation } from '../react/use-conversation';
import { EmptyState } from '../ui/empty-state';
import { ErrorNotice } from '../ui/error-notice';
import { AgentChoice } from './agent-choice';
import { Composer } from './composer';
import { useChatStore } from './state/chat-context';
import type { Outgoing } from './state/chat-store';
import './chat.css';
import './new-chat.css';

interface Props {
  agents: AgentSummary[];
  /** The only agent to offer, also if it is not meant for chats. */
  agentId?: string;
  maxMessageChars: number;
  /** The page's own, which take the place of the agent's. */
  suggestions?: string[];
  /** For an agent that has none. */
  defaultSuggestions?: string[];
  takesFocus?: boolean;
  onStarted: (conversationId: string) => void;
}

/** A conversation is only created with its first message, so that looking around leaves none behind. */
export function NewChat(props: Props) {
  const { maxMessageChars, takesFocus, onStarted } = props;
  const agents = props.agents.filter(({ id, canChat }) =>
    props.agentId ? id === props.agentId : canChat,
  );
  const texts = useTexts().chat;
  const store = useChatStore();
  const [chosenId, setChosenId] = useState(() => store.messages.attemptOf(undefined)?.agentId);
  const agent = agents.find(({ id }) => id === chosenId) ?? agents[0];
  const chat = useConversation(undefined, { agentId: agent?.id });
  const start = useMutation({
    mutationFn: ({ text, isDraft }: Outgoing) => chat.send(text, { isDraft }),
  });

  if (!agent) {
    return (
      <EmptyState icon={MessageSquareOff} title={texts.noAgentsTitle} text={texts.noAgentsText} />
    );
  }

  const suggestions = props.suggestions ?? agent.suggestions ?? props.defaultSuggestions ?? [];
  const open = (id: string | undefined) => {
    if (id !== undefined) onStarted(id);
  };
  const send = (text: string, isDraft: boolean) => {
    if (!start.isPending) start.mutate({ text, isDraft }, { onSuccess: open });
  };

  return (
    <div className="new-chat">
      <div className="chat-column">
        <div className="greeting">
          <h1>{texts.greeting}</h1>
          {agents.length === 1 && agent.description && <p dir="auto">{agent.description}</p>}
        </div>
        {agents.length > 1 && (
          <AgentChoice agents={agents} value={agent.id} onChange={setChosenId} />
        )}
        <ErrorNotice error={start.error} />
        <Composer
          maxChars={maxMessageChars}
          isBusy={start.isPending}
          takesFocus={takesFocus}
          onSend={(text) => send(text, true)}
        />
        {suggestions.length > 0 && (
          <ul className="suggestions" aria-label={texts.suggestions}>
            {suggestions.map((suggestion, index) => (
              <li key={index}>
                <button type="button" onClick={() => send(suggestion, false)}>
                  <bdi>{suggestion}</bdi>
                  <ArrowUpRight />
                </button>
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}
