const SAFE_PROTOCOLS = ['https:', 'http:', 'mailto:'];

/** The address that a link in untrusted text may lead to: the web, mail, or a path of the host. */
export function safeLink(href: string | undefined, origin: string): string | undefined {
  if (!href) return undefined;
  try {
    const isPath = href.startsWith('/');
    const url = new URL(href, isPath ? origin : undefined);
    // `//host` and `/\host` only look like paths, and a router would take the path of `/.//host` for a host.
    if (url.origin === origin ? url.pathname.startsWith('//') : isPath) return undefined;
    return SAFE_PROTOCOLS.includes(url.protocol) ? url.href : undefined;
  } catch {
    return undefined;
  }
}
