/** In the address of a host's sign-in page, this stands for the place to come back to. */
const PLACEHOLDER = '{returnTo}';

/** The place is a path of this origin with its query and hash. It never starts with `//`, which names a host. */
export function signInAddress(signInUrl: string): string {
  if (!signInUrl.includes(PLACEHOLDER)) return signInUrl;
  const place = location.pathname.replace(/^\/+/, '/') + location.search + location.hash;
  return signInUrl.replaceAll(PLACEHOLDER, encodeURIComponent(place));
}

const waits = new Set<object>();

/** Whoever leaves the page before the returned function is called is taken to be off to sign in. */
export function awaitSignIn(): () => void {
  const wait = {};
  waits.add(wait);
  return () => void waits.delete(wait);
}

export function isSignInAwaited(): boolean {
  return waits.size > 0;
}
