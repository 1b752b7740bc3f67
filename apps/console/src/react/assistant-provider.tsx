import type { PageActions } from 'nest-assistant/client';
import { useEffect, useMemo, useState } from 'react';
import { ChatProvider } from '../chat/state/chat-context';
import { createEmbeddedStore } from '../chat/state/embedded-store';
import { ForPerson } from './for-person';
import { HostPageContext } from './host-page';
import type { AssistantProviderProps } from './public-types';

export function AssistantProvider(props: AssistantProviderProps) {
  return <ForServer key={props.options.baseUrl} {...props} />;
}

function ForServer(props: AssistantProviderProps) {
  const { options, lang, theme, children } = props;
  const [{ store, declared, update, mount }] = useState(() => createSession(props));
  // Children ask the server in effects of their own, which come before one here.
  update(props);
  useEffect(mount, [mount]);

  const page = useMemo(() => ({ lang, theme, declared }), [lang, theme, declared]);
  return (
    <ChatProvider store={store}>
      <HostPageContext.Provider value={page}>
        <ForPerson options={options}>{children}</ForPerson>
      </HostPageContext.Provider>
    </ChatProvider>
  );
}

function createSession(props: AssistantProviderProps) {
  const declared = new Map<string, PageActions>();
  let isMounted = false;
  const store = createEmbeddedStore(props.options.baseUrl, () => props.options, {
    name: () => `react#${props.id ?? ''}`,
    actions: () =>
      isMounted ? (Object.assign({}, ...declared.values()) as PageActions) : undefined,
    async context() {
      try {
        return await props.pageContext?.();
      } catch (error) {
        console.error('The page context failed, so the message goes without it.', error);
        return undefined;
      }
    },
    // Apart from the stream, which a fault in the page must not break.
    onTurnEnd: (id) => queueMicrotask(() => props.onTurnEnd?.(id)),
  });
  return {
    store,
    declared,
    update: (latest: AssistantProviderProps) => void (props = latest),
    mount: () => {
      isMounted = true;
      return () => void (isMounted = false);
    },
  };
}
