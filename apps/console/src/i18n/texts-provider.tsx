import { useQuery } from '@tanstack/react-query';
import type { AssistantClient } from 'nest-assistant/client';
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { refetch } from '../chat/state/query-client';
import { refreshWork } from '../shell/agent-work';
import { deviceStorage } from '../shell/browser-storage';
import { useStatus } from '../shell/use-status';
import { shownLanguages } from './shown-language';
import { ENGLISH, TextsContext, textsOf, type Texts } from './texts';

/** The last preference seen here. It lets the dictionary load beside the status, and serves after a sign-out. */
const PREFERENCE_KEY = 'nest-assistant.preferred-language';
/** After this long, English is better than an empty screen. */
const PATIENCE_MS = 4_000;

interface Wish {
  /** Wins over the person's preference. */
  lang?: string | undefined;
  /** Comes after the person's preference, and before the browser's languages. */
  pageLang?: string | undefined;
  scope?: 'console' | 'chat';
}

interface Props extends Wish {
  /** Shown until the language is known, so it should have no words. */
  fallback?: ReactNode;
  children: ReactNode;
}

/** Goes inside a `ChatProvider`. */
export function TextsProvider({ fallback, children, ...wish }: Props) {
  const texts = useLoadedTexts(wish);
  return texts ? <TextsContext.Provider value={texts}>{children}</TextsContext.Provider> : fallback;
}

/** `undefined` until the language is known. When it changes, the old one stays until the new one is there. */
export function useLoadedTexts({ lang, pageLang, scope = 'chat' }: Wish): Texts | undefined {
  const { client, queries } = useChatStore();
  const status = useStatus();
  const preference = usePreference(status.data?.enabled ? (status.data.language ?? '') : undefined);
  const wanted = [
    lang,
    preference,
    pageLang,
    ...(typeof window === 'object' ? navigator.languages : []),
  ];
  const languages = [...new Set(wanted.filter((tag) => tag && /^[\w-]+$/.test(tag)))].join();

  const { data, isError } = useQuery({
    queryKey: ['texts', scope, languages],
    queryFn: () => load(client, languages, scope),
    staleTime: Infinity,
    structuralSharing: false,
    retry: false,
  });
  const isLate = useIsLate(data ? undefined : languages);
  const [shown, setShown] = useState<Texts>();
  const loaded = data ?? (isError || isLate ? ENGLISH : undefined);
  if (loaded && loaded !== shown && !status.isPending) setShown(loaded);

  const language = loaded && loaded === shown ? shown.language : languages;
  useLayoutEffect(() => void shownLanguages.set(client, language), [client, language]);
  // Suggestions and cards come in the language that they were asked in.
  const askedIn = useRef(languages);
  useEffect(() => {
    if (askedIn.current === languages) return;
    askedIn.current = languages;
    void refetch(queries, ['status']);
    void refreshWork(queries);
  }, [queries, languages]);

  return shown;
}

async function load(
  client: AssistantClient,
  languages: string,
  scope: 'console' | 'chat',
): Promise<Texts> {
  return textsOf(await client.dictionary({ languages, scope }));
}

/** `known` is empty for someone without a preference, and `undefined` until the server has said. */
function usePreference(known: string | undefined): string | null {
  useEffect(() => {
    if (known) deviceStorage.setItem(PREFERENCE_KEY, known);
    else if (known === '') deviceStorage.removeItem(PREFERENCE_KEY);
  }, [known]);
  return known ?? deviceStorage.getItem(PREFERENCE_KEY);
}

function useIsLate(awaited: string | undefined): boolean {
  const [late, setLate] = useState<string>();
  useEffect(() => {
    if (awaited === undefined) return;
    const timer = setTimeout(() => setLate(awaited), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [awaited]);
  return awaited !== undefined && late === awaited;
}
