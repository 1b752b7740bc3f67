import type { PageActions } from 'nest-assistant/client';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { ChatProvider, useChatStore } from '../chat/state/chat-context';
import { keyOfPerson } from '../chat/state/chat-store';
import { createEmbeddedStore } from '../chat/state/embedded-store';
import { LiveUpdates } from '../chat/state/live-updates';
import { useStatus } from '../shell/use-status';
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

  // A function may be new with every render, and says nothing of who it is for.
  const credentials = [options.token, options.activeDivisionId].filter(isText).join();
  useOnChange(credentials, () => void store.queries.invalidateQueries());

  const page = useMemo(() => ({ lang, theme, declared }), [lang, theme, declared]);
  return (
    <ChatProvider store={store}>
      <HostPageContext.Provider value={page}>
        <ForPerson>{children}</ForPerson>
      </HostPageContext.Provider>
    </ChatProvider>
  );
}

/** What was read for one person, and their socket, are not for the next who signs in. */
function ForPerson({ children }: { children: ReactNode }) {
  const { queries } = useChatStore();
  const { data } = useStatus();
  const person = data?.enabled ? keyOfPerson(data.actor) : null;
  useOnChange(person, (before) => {
    if (before)
      void queries.resetQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'status' });
  });
  return <LiveUpdates person={person}>{children}</LiveUpdates>;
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

function useOnChange<Value>(value: Value, react: (before: Value) => void): void {
  const seen = useRef(value);
  useEffect(() => {
    if (seen.current !== value) react(seen.current);
    seen.current = value;
  });
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}
