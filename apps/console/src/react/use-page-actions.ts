import type { PageActions } from 'nest-assistant/client';
import { useEffect, useId } from 'react';
import { useHostPage } from './host-page';

export function usePageActions(actions: PageActions): void {
  const { declared } = useHostPage();
  const key = useId();
  // After every render, so that an action sees the state of the latest.
  useEffect(() => void declared.set(key, actions));
  useEffect(() => () => void declared.delete(key), [declared, key]);
}
