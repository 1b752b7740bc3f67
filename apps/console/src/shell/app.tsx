import { LoaderCircle } from 'lucide-react';
import { useLayoutEffect, useState } from 'react';
import { BrowserRouter } from 'react-router';
import { ChatProvider } from '../chat/state/chat-context';
import { ChatStore } from '../chat/state/chat-store';
import { Drafts } from '../chat/state/drafts';
import { LiveUpdates } from '../chat/state/live-updates';
import { createQueryClient } from '../chat/state/query-client';
import { shownLanguage } from '../i18n/shown-language';
import { useTexts } from '../i18n/texts';
import { TextsProvider } from '../i18n/texts-provider';
import { SignInUrlContext } from '../ui/error-notice';
import { followWork } from './agent-work';
import { tabStorage } from './browser-storage';
import { ConsoleClient } from './console-client';
import { credentials } from './credentials';
import { useDisplay } from './display';
import { Gate } from './gate';
import { Layout } from './layout';
import { NoticeBanner } from './notice-banner';
import { Pages } from './pages';
import type { ConsoleSettings } from './settings';
import './shell.css';

export function App({ settings }: { settings: ConsoleSettings }) {
  const [store] = useState(() => createStore(settings));
  const { theme, language } = useDisplay();

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  const starting = (
    <main className="page" aria-busy>
      <div className="starting">
        <LoaderCircle className="spin" />
      </div>
    </main>
  );
  return (
    <SignInUrlContext value={settings.signInUrl}>
      <ChatProvider store={store}>
        <TextsProvider scope="console" pageLang={language} fallback={starting}>
          <Console settings={settings} />
        </TextsProvider>
      </ChatProvider>
    </SignInUrlContext>
  );
}

function Console({ settings }: { settings: ConsoleSettings }) {
  const { language, direction, shell } = useTexts();

  useLayoutEffect(() => {
    document.documentElement.lang = language;
    document.documentElement.dir = direction;
    // The title never names the chat: it would end up in the browser's history, and wherever that syncs.
    document.title = shell.product;
  }, [language, direction, shell.product]);

  return (
    // The inbox writes the address, and must not do that over a navigation that is still pending.
    <BrowserRouter basename={settings.path} useTransitions={false}>
      {settings.notice && <NoticeBanner text={settings.notice} />}
      <Gate homeUrl={settings.homeUrl}>
        {(status) => (
          <LiveUpdates>
            <Layout homeUrl={settings.homeUrl} canAdminister={status.canAdminister}>
              <Pages status={status} suggestions={settings.suggestions} />
            </Layout>
          </LiveUpdates>
        )}
      </Gate>
    </BrowserRouter>
  );
}

function createStore(settings: ConsoleSettings): ChatStore {
  const client: ConsoleClient = new ConsoleClient({
    baseUrl: settings.apiPath,
    locale: () => shownLanguage(client),
    ...credentials(settings),
  });
  // Drafts are stored with the tab, so that they survive a reload and a visit to the sign-in page.
  const store = new ChatStore(client, createQueryClient(), new Drafts(tabStorage));
  client.onHubOpened = (hub) => followWork(hub, store);
  return store;
}
