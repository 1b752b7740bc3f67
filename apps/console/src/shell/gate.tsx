import { LoaderCircle } from 'lucide-react';
import type { AssistantStatus } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { NoEntry } from './no-entry';
import { useReturnAfterSignIn } from './use-return-after-sign-in';
import { useStatus } from './use-status';

export type EnabledStatus = Extract<AssistantStatus, { enabled: true }>;

interface Props {
  homeUrl: string | undefined;
  children: (status: EnabledStatus) => ReactNode;
}

/** Lets in whoever may use the assistant. Once in, a later failure never takes their page away. */
export function Gate({ homeUrl, children }: Props) {
  const texts = useTexts();
  const query = useStatus();
  const isReturning = useReturnAfterSignIn(query.data?.enabled === true);
  if (query.data?.enabled) return isReturning ? null : children(query.data);

  const home = homeUrl && (
    <a className="button" href={homeUrl}>
      {texts.shell.home}
    </a>
  );
  return (
    <main className="page">
      {query.isPending ? (
        <div className="starting" role="status" aria-label={texts.common.loading}>
          <LoaderCircle className="spin" />
        </div>
      ) : (
        <NoEntry query={query}>{home}</NoEntry>
      )}
    </main>
  );
}
