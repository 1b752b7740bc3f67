import type { AssistantClientOptions } from 'nest-assistant/client';
import { deviceStorage, tabStorage } from './browser-storage';
import type { ConsoleSettings } from './settings';
import { tokenCallbackIn } from './token-callback';

type Credentials = Pick<AssistantClientOptions, 'token' | 'activeDivisionId' | 'fetch'>;
type Token = string | null | undefined;

const stored = (key: string) => () =>
  deviceStorage.getItem(key) ?? tabStorage.getItem(key) ?? undefined;

/** What the host supplies. Without a token, a request relies on the cookies that it carries anyway. */
export function credentials({ tokenUrl, tokenModule }: ConsoleSettings): Credentials {
  const activeDivisionId = stored('nest-assistant.division');
  if (tokenModule) return { activeDivisionId, ...withCallbackIn(tokenModule) };
  if (tokenUrl) return { activeDivisionId, ...withTokenFrom(tokenUrl) };
  return { activeDivisionId, token: stored('nest-assistant.token') };
}

/** No token is kept here, so the console follows a sign-out or a renewal elsewhere in the application. */
function withCallbackIn(tokenModule: string): Credentials {
  const ask = tokenCallbackIn(tokenModule);

  async function renew(init: RequestInit): Promise<Token> {
    const refused = new Headers(init.headers).get('Authorization')?.replace('Bearer ', '');
    const renewed = await ask({ refused }).catch(() => undefined);
    return renewed === refused ? undefined : renewed;
  }

  return {
    token: () => ask(),
    fetch: (url, init, send) => fetchAndRenew(url, init, () => renew(init), send),
  };
}

function withTokenFrom(tokenUrl: string): Credentials {
  let current: Promise<string | null> | undefined;

  function token(): Promise<string | null> {
    current ??= requestToken(tokenUrl).catch((error: unknown) => {
      current = undefined;
      throw error;
    });
    return current;
  }

  function renew(used: Promise<Token>): Promise<Token> {
    // Requests that are refused together share one renewal.
    if (current === used) current = undefined;
    return token();
  }

  // A token that cannot be had is for the request to report, as a server that is out of reach.
  return {
    token: async () => (await token().catch(() => null)) ?? undefined,
    async fetch(url, init, send) {
      const used = token();
      return fetchAndRenew(url, withBearer(await used, init), () => renew(used), send);
    },
  };
}

async function requestToken(tokenUrl: string): Promise<string | null> {
  // A redirect is a host sending someone to its sign-in page: there is no token there.
  const response = await fetch(tokenUrl, { cache: 'no-store', redirect: 'manual' });
  if (response.status >= 500 || response.status === 429)
    throw new Error(`The token's URL answered ${response.status}.`);
  if (!response.ok) return null;
  const { token } = (await response.json()) as { token?: unknown };
  return typeof token === 'string' ? token : null;
}

async function fetchAndRenew(
  url: string,
  init: RequestInit,
  renew: () => Promise<Token>,
  send: (url: string, init: RequestInit) => Promise<Response> = fetch,
): Promise<Response> {
  const response = await send(url, init);
  if (response.status !== 401) return response;
  const renewed = await renew();
  // If there is no better token, the 401 says what the person needs to know.
  return renewed ? send(url, withBearer(renewed, init)) : response;
}

function withBearer(token: Token, init: RequestInit): RequestInit {
  const headers = new Headers(init.headers);
  if (token) headers.set('Authorization', `Bearer ${token}`);
  return { ...init, headers };
}
