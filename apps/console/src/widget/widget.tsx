import { DrawDisplayContext, type DrawDisplay } from '../chat/display/call-display';
import { ChatProvider } from '../chat/state/chat-context';
import { LiveUpdates } from '../chat/state/live-updates';
import type { Texts } from '../i18n/en';
import { TextsContext } from '../i18n/texts';
import { SignInUrlContext } from '../ui/error-notice';
import { Admission } from './admission';
import { HostDisplay } from './host-display';
import { Panel } from './panel';
import type { AssistantChatElement } from './public-types';
import type { Session } from './session';
import './widget.css';

interface Props {
  host: AssistantChatElement;
  session: Session;
  texts: Texts;
  theme: string | undefined;
  agentId: string | undefined;
  signInUrl: string | undefined;
  suggestions: string[] | undefined;
}

export function Widget({ host, session, texts, theme, agentId, signInUrl, suggestions }: Props) {
  const drawDisplay: DrawDisplay = (call, plain) => {
    const renderer = new Map(Object.entries(host.renderers ?? {})).get(call.toolId);
    return renderer ? <HostDisplay {...{ host, renderer, call }}>{plain}</HostDisplay> : plain;
  };
  return (
    <div className="widget" lang={texts.locale} data-theme={theme}>
      <TextsContext value={texts}>
        <SignInUrlContext value={signInUrl}>
          <ChatProvider store={session.store}>
            <Admission>
              {({ agents, limits }) => (
                <LiveUpdates>
                  <DrawDisplayContext value={drawDisplay}>
                    <Panel
                      session={session}
                      agents={agents}
                      agentId={agentId}
                      maxMessageChars={limits.maxMessageChars}
                      suggestions={suggestions}
                    />
                  </DrawDisplayContext>
                </LiveUpdates>
              )}
            </Admission>
          </ChatProvider>
        </SignInUrlContext>
      </TextsContext>
    </div>
  );
}
