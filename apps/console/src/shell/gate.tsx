import { CloudOff, LoaderCircle, Lock, LogIn, PowerOff } from 'lucide-react';
import type { AssistantStatus } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { EmptyState } from '../ui/empty-state';
import { codeOf, describeCode, WayOn } from '../ui/error-notice';
import { useStatus } from './use-status';

export type EnabledStatus = Extract<AssistantStatus, { enabled: true }>;

interface Props {
  homeUrl: string | undefined;
  children: (status: EnabledStatus) => ReactNode;
}

/** Lets in whoever may use the assistant. Once in, a later failure never takes their page away. */
export function Gate({ homeUrl, children }: Props) {
  const texts = useTexts();
  const { data: status, error, refetch } = useStatus();
  if (status?.enabled) return children(status);

  const home = homeUrl && (
    <a className="button" href={homeUrl}>
      {texts.shell.home}
    </a>
  );
  const code = codeOf(error);
  const refusal =
    code === 'assistant-unauthenticated'
      ? { icon: LogIn, title: texts.shell.signInTitle }
      : code === 'assistant-forbidden' && { icon: Lock, title: texts.shell.forbiddenTitle };

  return (
    <main className="page">
      {status && (
        <EmptyState
          icon={PowerOff}
          title={texts.shell.disabledTitle}
          text={texts.shell.disabledText}
        >
          {home}
        </EmptyState>
      )}
      {!status && error && (
        <EmptyState
          {...(refusal || { icon: CloudOff, title: texts.shell.failedTitle })}
          text={describeCode(texts, code)}
        >
          <WayOn className="button primary" error={error} onRetry={() => void refetch()} />
          {home}
        </EmptyState>
      )}
      {!status && !error && (
        <div className="starting" role="status" aria-label={texts.common.loading}>
          <LoaderCircle className="spin" />
        </div>
      )}
    </main>
  );
}
