import { useQuery } from '@tanstack/react-query';
import { MessageSquareOff } from 'lucide-react';
import type { AssistantStatus } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { useTexts } from '../i18n/texts';
import { EmptyState } from '../ui/empty-state';
import { codeOf, describeCode, WayOn } from '../ui/error-notice';
import { Skeleton } from '../ui/skeleton';

interface Props {
  children: (status: Extract<AssistantStatus, { enabled: true }>) => ReactNode;
}

/** Shows the chat to whoever may use it. A later failure never takes it away. */
export function Admission({ children }: Props) {
  const texts = useTexts();
  const store = useChatStore();
  const { data, error, refetch } = useQuery({
    queryKey: ['status'],
    queryFn: ({ signal }) => store.status(signal),
  });
  if (data?.enabled) return children(data);

  const { disabledTitle, disabledText, signInTitle, forbiddenTitle, failedTitle } = texts.shell;
  if (data) return <EmptyState icon={MessageSquareOff} title={disabledTitle} text={disabledText} />;
  if (!error) {
    return (
      <div className="chat-column chat-loading">
        <Skeleton lines={5} />
      </div>
    );
  }
  const code = codeOf(error);
  const refusal = code === 'assistant-forbidden' ? forbiddenTitle : failedTitle;
  return (
    <EmptyState
      icon={MessageSquareOff}
      title={code === 'assistant-unauthenticated' ? signInTitle : refusal}
      text={describeCode(texts, code)}
    >
      <WayOn className="button primary" error={error} onRetry={() => void refetch()} />
    </EmptyState>
  );
}
