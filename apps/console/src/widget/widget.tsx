import type { AssistantClientOptions } from 'nest-assistant/client';
import { DrawDisplayContext, type DrawDisplay } from '../chat/display/call-display';
import { ChatProvider } from '../chat/state/chat-context';
import { keyOfPerson } from '../chat/state/chat-store';
import { TextsContext } from '../i18n/texts';
import { useLoadedTexts } from '../i18n/texts-provider';
import { ForPerson } from '../react/for-person';
import { useStatus } from '../shell/use-status';
import { SignInUrlContext } from '../ui/error-notice';
import { leaveKeyToInputMethod } from '../ui/input-method';
import { Skeleton } from '../ui/skeleton';
import { Admission } from './admission';
import { HostDisplay } from './host-display';
import { Panel } from './panel';
import type { AssistantChatElement } from './public-types';
import type { Session } from './session';
import './widget.css';

interface Props {
  host: AssistantChatElement;
  options: AssistantClientOptions;
  session: Session;
  lang: string;
  pageLang: string;
  theme: string | undefined;
  agentId: string | undefined;
  signInUrl: string | undefined;
  suggestions: string[] | undefined;
}

export function Widget(props: Props) {
  return (
    <ChatProvider store={props.session.store}>
      <ForPerson options={props.options}>
        <Frame {...props} />
      </ForPerson>
    </ChatProvider>
  );
}

function Frame({ host, session, lang, pageLang, theme, agentId, signInUrl, suggestions }: Props) {
  // Someone else may have signed in while the element was out of the page.
  useStatus({ refetchOnMount: true });
  const texts = useLoadedTexts({ lang, pageLang });
  const drawDisplay: DrawDisplay = (call, plain) => {
    const renderer = new Map(Object.entries(host.renderers ?? {})).get(call.toolId);
    return renderer ? <HostDisplay {...{ host, renderer, call }}>{plain}</HostDisplay> : plain;
  };
  return (
    <div
      className="widget"
      onKeyDownCapture={leaveKeyToInputMethod}
      lang={texts?.language}
      dir={texts?.direction}
      data-theme={theme}
    >
      {texts ? (
        <TextsContext value={texts}>
          <SignInUrlContext value={signInUrl}>
            <Admission>
              {({ actor, agents, limits }) => (
                <DrawDisplayContext value={drawDisplay}>
                  <Panel
                    key={keyOfPerson(actor)}
                    session={session}
                    agents={agents}
                    agentId={agentId}
                    maxMessageChars={limits.maxMessageChars}
                    suggestions={suggestions}
                  />
                </DrawDisplayContext>
              )}
            </Admission>
          </SignInUrlContext>
        </TextsContext>
      ) : (
        <div className="chat-column chat-loading" aria-hidden>
          <Skeleton lines={5} />
        </div>
      )}
    </div>
  );
}
