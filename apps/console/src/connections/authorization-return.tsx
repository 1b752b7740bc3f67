import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import type { McpCompletion } from 'nest-assistant/client';
import { useEffect, useRef, useState } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { useChatStore } from '../chat/state/chat-context';
import { CalmNotice } from '../ui/calm-notice';
import { codeOf, ErrorNotice, Notice } from '../ui/error-notice';
import { useConnectionTexts } from './texts';
import { refreshConnections } from './use-connections';

/** Completes an authorization that the browser has just come back from, and says how it went. */
export function AuthorizationReturn() {
  const texts = useConnectionTexts();
  const { client, queries } = useChatStore();
  const { hash, pathname } = useLocation();
  const navigate = useNavigate();
  const [fragment] = useState(() => new URLSearchParams(hash.slice(1)));
  const { mutate, isPending, data, error, variables } = useMutation({
    mutationFn: (completion: McpCompletion) => client.mcpConnections.complete(completion),
    onSuccess: () => refreshConnections(queries),
  });

  // The code works once, and has no place in the browser's history.
  const isHandled = useRef(false);
  useEffect(() => {
    const flowId = fragment.get('flowId');
    const completionCode = fragment.get('completionCode');
    if (!flowId || isHandled.current) return;
    isHandled.current = true;
    void navigate(pathname, { replace: true });
    if (completionCode) mutate({ flowId, completionCode });
  }, [fragment, pathname, navigate, mutate]);

  const refusal = fragment.get('error');
  if (refusal)
    return (
      <Notice role="alert">{refusal === 'access_denied' ? texts.denied : texts.failed}</Notice>
    );
  if (isPending) return <CalmNotice>{texts.completing}</CalmNotice>;
  if (data) return <CalmNotice icon={CircleCheck}>{texts.completed(data.displayName)}</CalmNotice>;
  const canRetry = variables && codeOf(error) === 'assistant-unreachable';
  return <ErrorNotice error={error} onRetry={canRetry ? () => mutate(variables) : undefined} />;
}
