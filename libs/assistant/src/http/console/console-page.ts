import { z } from 'zod';

/**
 * Serves the console from the host application.
 *
 * @example
 * console: { path: '/assistant', tokenUrl: '/auth/token', signInUrl: '/login', homeUrl: '/' }
 */
export interface ConsoleOptions {
  /** Where it is served, such as `/assistant`. The application's global prefix does not apply. */
  path: string;
  /**
   * A same-origin URL that answers a GET, sent with cookies, with `{ token }`. It is asked again
   * after a 401. Without it the console takes the key `nest-assistant.token` from `localStorage` or
   * `sessionStorage`, and without that it relies on cookies.
   */
  tokenUrl?: string;
  /**
   * In place of `tokenUrl`, for a front end that holds a bearer token: the path, on the same origin, of
   * a JavaScript module whose default export gives it. That runs in the browser before each request,
   * and with `{ renew: true }` after a 401.
   *
   * @example
   * // public/assistant-token.js
   * export default async ({ renew }) => localStorage.getItem('accessToken');
   */
  tokenModule?: string;
  /** The origins that `tokenModule` may call or frame to renew a token, such as `https://login.example.com`. */
  tokenOrigins?: string[];
  /** Offered to someone who is not signed in. `{returnTo}` in it becomes the URL-encoded path to come back to. */
  signInUrl?: string;
  /** The way back to the application. */
  homeUrl?: string;
  /** Plain text for a banner that is always visible. */
  notice?: string;
  /** Messages to start an empty chat with. */
  suggestions?: string[];
}

function ownPath(example: string): z.ZodOptional<z.ZodString> {
  // A browser drops tabs and line breaks from a URL, so they could hide a second slash.
  return z
    .string()
    .regex(/^\/(?![/\\])[^\t\n\r]*$/, `must be a path on the same origin, such as ${example}`)
    .optional();
}

const originSchema = z
  .string()
  .regex(
    /^https?:\/\/[a-z\d.-]+(:\d+)?$/i,
    'must be an origin without a path or a wildcard, such as https://login.example.com',
  );

export const consoleSchema = z
  .strictObject({
    path: z.string().regex(/^\/[\w.~/-]*$/, 'must be a plain path, such as /assistant'),
    tokenUrl: ownPath('/auth/token'),
    tokenModule: ownPath('/assistant-token.js'),
    tokenOrigins: z.array(originSchema).optional(),
    signInUrl: z.string().optional(),
    homeUrl: z.string().optional(),
    notice: z.string().optional(),
    suggestions: z.array(z.string()).optional(),
  })
  .refine(({ tokenUrl, tokenModule }) => !tokenUrl || !tokenModule, {
    path: ['tokenModule'],
    error: 'cannot be combined with tokenUrl',
  })
  .refine(({ tokenModule, tokenOrigins }) => !tokenOrigins || tokenModule, {
    path: ['tokenOrigins'],
    error: 'needs tokenModule',
  })
  .optional();

/** What the page is told. Anyone can load the page, so none of it is secret. */
interface ConsoleSettings extends ConsoleOptions {
  /** The path of the assistant's routes, global prefix included. */
  apiPath: string;
}

/**
 * Nothing loads from or goes to another origin, whatever a model gets the page to render. Only a script
 * can reach `tokenOrigins`, since the page renders no frames.
 */
function contentSecurityPolicy({ tokenOrigins = [] }: ConsoleOptions): string {
  const sources = ["'self'", ...tokenOrigins].join(' ');
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    // This admits the hub's WebSocket on the page's own host and port. `wss:` would admit any host.
    `connect-src ${sources}`,
    // An SDK renews a token in a hidden frame, which the identity provider sends back to this origin.
    ...(tokenOrigins.length > 0 ? [`frame-src ${sources}`] : []),
    "base-uri 'self'",
    "form-action 'none'",
    "frame-ancestors 'self'",
  ].join('; ');
}

export interface ConsolePage {
  html: string;
  headers: Record<string, string>;
}

/** The built page, told where it lives, so that its relative assets also load from a deep link. */
export function renderConsolePage(html: string, settings: ConsoleSettings): ConsolePage {
  const base = settings.path === '/' ? '/' : `${settings.path}/`;
  const head =
    `<base href="${escapeHtml(base)}" />` +
    `<meta name="nest-assistant-settings" content="${escapeHtml(JSON.stringify(settings))}" />`;
  return {
    // A function, because `$` has a meaning in a replacement string.
    html: html.replace('<!-- settings -->', () => head),
    headers: {
      'Cache-Control': 'no-cache',
      'Content-Security-Policy': contentSecurityPolicy(settings),
      'Content-Type': 'text/html; charset=utf-8',
      'Referrer-Policy': 'same-origin',
      'X-Content-Type-Options': 'nosniff',
    },
  };
}

export function escapeHtml(value: string): string {
  return value.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
