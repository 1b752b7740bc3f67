import { ChatProvider } from '../chat/state/chat-context';
import { LiveUpdates } from '../chat/state/live-updates';
import type { Texts } from '../i18n/en';
import { TextsContext } from '../i18n/texts';
import { SignInUrlContext } from '../ui/error-notice';
import { Admission } from './admission';
import { Panel } from './panel';
import type { Session } from './session';
import './widget.css';

interface Props {
  session: Session;
  texts: Texts;
  theme: string | undefined;
  agentId: string | undefined;
  signInUrl: string | undefined;
  suggestions: string[] | undefined;
}

export function Widget({ session, texts, theme, agentId, signInUrl, suggestions }: Props) {
  return (
    <div className="widget" lang={texts.locale} data-theme={theme}>
      <TextsContext value={texts}>
        <SignInUrlContext value={signInUrl}>
          <ChatProvider store={session.store}>
            <Admission>
              {({ agents, limits }) => (
                <LiveUpdates>
                  <Panel
                    session={session}
                    agents={agents.filter(({ id }) => !agentId || id === agentId)}
                    maxMessageChars={limits.maxMessageChars}
                    suggestions={suggestions}
                  />
                </LiveUpdates>
              )}
            </Admission>
          </ChatProvider>
        </SignInUrlContext>
      </TextsContext>
    </div>
  );
}
