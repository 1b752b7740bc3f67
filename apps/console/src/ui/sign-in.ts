/** In the address of a host's sign-in page, this stands for the place to come back to. */
const PLACEHOLDER = '{returnTo}';

/** The place is a path of this origin with its query and hash. It never starts with `//`, which names a host. */
export function signInAddress(signInUrl: string): string {
  if (!signInUrl.includes(PLACEHOLDER)) return signInUrl;
  const place = location.pathname.replace(/^\/+/, '/') + location.search + location.hash;
  return signInUrl.replaceAll(PLACEHOLDER, encodeURIComponent(place));
}

let waiting = 0;

/** Whoever leaves the page before the returned function is called is taken to be off to sign in. */
export function awaitSignIn(): () => void {
  waiting += 1;
  return () => void (waiting -= 1);
}

export function isSignInAwaited(): boolean {
  return waiting > 0;
}
