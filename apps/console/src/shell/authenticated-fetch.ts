import { deviceStorage, tabStorage } from './browser-storage';

const TOKEN_KEY = 'nest-assistant.token';

type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** Adds the host's token. Without one, a request relies on the cookies that it carries anyway. */
export function authenticatedFetch(tokenUrl: string | undefined): Fetch {
  if (tokenUrl) return withTokenFrom(tokenUrl);
  return (url, init) =>
    fetchWith(deviceStorage.getItem(TOKEN_KEY) ?? tabStorage.getItem(TOKEN_KEY), url, init);
}

function withTokenFrom(tokenUrl: string): Fetch {
  let current: Promise<string | null> | undefined;

  function token(): Promise<string | null> {
    current ??= requestToken(tokenUrl).catch((error: unknown) => {
      current = undefined;
      throw error;
    });
    return current;
  }

  return async (url, init) => {
    const used = token();
    const response = await fetchWith(await used, url, init);
    if (response.status !== 401) return response;
    // Requests that are refused together share one renewal.
    if (current === used) current = undefined;
    const renewed = await token();
    return renewed ? fetchWith(renewed, url, init) : response;
  };
}

async function requestToken(tokenUrl: string): Promise<string | null> {
  // A redirect is a host sending someone to its sign-in page: there is no token there.
  const response = await fetch(tokenUrl, { cache: 'no-store', redirect: 'manual' });
  if (response.status >= 500) throw new Error(`The token's URL answered ${response.status}.`);
  if (!response.ok) return null;
  const { token } = (await response.json()) as { token?: unknown };
  return typeof token === 'string' ? token : null;
}

function fetchWith(token: string | null, url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  if (token) headers.set('Authorization', `Bearer ${token}`);
  return fetch(url, { ...init, headers });
}
