import { AssistantClientError } from 'nest-assistant/client';
import { TOKEN_UNAVAILABLE } from '../i18n/errors';
import { awaitSignIn } from '../ui/sign-in';

type Callback = (request: { renew: boolean }) => unknown;
type Ask = (after401?: { refused: string | undefined }) => Promise<string | undefined>;

/** Asks the host's callback for the token, one question at a time, because a refresh token may serve only once. */
export function tokenCallbackIn(tokenModule: string): Ask {
  let last: Promise<unknown> = Promise.resolve();
  let failedLoads = 0;
  let endWait: (() => void) | undefined;

  async function load(): Promise<Callback> {
    // A browser remembers an import that failed, and tries again only under another address.
    const url = failedLoads === 0 ? tokenModule : `${tokenModule}#${failedLoads}`;
    const loaded = (await import(/* @vite-ignore */ url).catch((error: unknown) => {
      failedLoads += 1;
      throw error;
    })) as { default?: unknown };
    if (typeof loaded.default !== 'function')
      throw new TypeError('Its default export must be a function.');
    return loaded.default as Callback;
  }

  async function call(renew: boolean): Promise<string | undefined> {
    // The callback may itself send the person to a sign-in page.
    endWait ??= awaitSignIn();
    try {
      const token = (await (await load())({ renew })) ?? '';
      if (typeof token !== 'string')
        throw new TypeError('It must give a string, or nothing if nobody is signed in.');
      if (!token) return undefined;
      endWait();
      endWait = undefined;
      return token;
    } catch (cause) {
      const message = `The console's tokenModule, ${tokenModule}, failed.`;
      console.error(message, cause);
      throw new AssistantClientError(0, { code: TOKEN_UNAVAILABLE, message }, { cause });
    }
  }

  return (after401) => {
    const asked = last.then(async () => {
      const token = await call(false);
      // Of requests that are refused together, only the first still finds the refused token here.
      return after401 && token === after401.refused ? call(true) : token;
    });
    last = asked.catch(() => undefined);
    return asked;
  };
}
