import type { AdapterResponse, BodyCarrier } from './exchange.js';

/** What the library needs of an HTTP server and cannot get from Nest. Each adapter's folder has one. */
export interface Adapter {
  /** Called once the host's `main.ts` has set the server up, and before Nest adds the routes. */
  beforeRoutes?(): void;
  /** Called once Nest has added the routes, and before it adds its handlers of last resort. */
  afterRoutes(): void;
  /** Whether a parser of the host's would read a body for `path` first, and keep no bytes. */
  dropsBytesAt?(path: string): Promise<boolean>;
  /** Gives `serve` each GET and HEAD at or below `path` that no route takes. */
  serveBelow(path: string, serve: FileServer): void;
}

/** `path` is the whole path of the request. `next` leaves the request to the host. */
export type FileServer = (
  path: string,
  request: BodyCarrier,
  response: AdapterResponse,
  next: (error?: unknown) => void,
) => void;

/**
 * How the body of `POST {collection}/{id}` is kept from the host's parsers: a function reads it
 * first, it waits for the route's guard, or the route reads it as a stream.
 */
export type OwnBody = ((request: BodyCarrier) => Promise<void>) | 'after-sign-in' | 'streamed';

/** By collection, or for a route below an item by its path, such as `conversations/:id/files`. */
export type OwnBodies = ReadonlyMap<string, OwnBody>;
