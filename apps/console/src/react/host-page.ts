import type { PageActions } from 'nest-assistant/client';
import { createContext, useContext } from 'react';
import type { AssistantProviderProps } from './public-types';

export interface HostPage extends Pick<AssistantProviderProps, 'lang' | 'theme'> {
  /** The actions of each mounted `usePageActions`. */
  declared: Map<string, PageActions>;
}

export const HostPageContext = createContext<HostPage | null>(null);

export function useHostPage(): HostPage {
  const page = useContext(HostPageContext);
  if (!page)
    throw new Error('The assistant’s hooks and card need an AssistantProvider around them.');
  return page;
}
