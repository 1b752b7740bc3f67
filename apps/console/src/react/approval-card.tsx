import { useEffect, useRef, useState } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { useIsLive } from '../chat/state/live-updates';
import { useHostPage } from './host-page';
import type { ApprovalCardProps } from './public-types';

type CardModule = typeof import('./card-root');

/** Only the card's place. The card loads when one is first shown, which is never on a server. */
export function ApprovalCard({ approval, conversation, className }: ApprovalCardProps) {
  const store = useChatStore();
  const isLive = useIsLive();
  const { lang, theme } = useHostPage();
  const place = useRef<HTMLDivElement>(null);
  const [loaded, setLoaded] = useState<{ module?: CardModule; error?: unknown }>({});
  const { module } = loaded;

  useEffect(() => {
    import('./card-root').then(
      (module) => setLoaded({ module }),
      (error: unknown) => setLoaded({ error }),
    );
  }, []);
  useEffect(() => {
    if (place.current)
      module?.showCard(place.current, { store, isLive, lang, theme, approval, conversation });
  }, [module, store, isLive, lang, theme, approval, conversation]);
  useEffect(() => {
    const element = place.current;
    return () => {
      if (element) module?.removeCard(element);
    };
  }, [module]);

  // For the host's error boundary, as when any other part of its application fails to load.
  if (loaded.error)
    throw new Error('The approval card could not be loaded.', { cause: loaded.error });
  return <div ref={place} className={className} />;
}
