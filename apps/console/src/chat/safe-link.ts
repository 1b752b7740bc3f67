const SAFE_PROTOCOLS = ['https:', 'http:', 'mailto:'];

/** The address that a link in untrusted text may lead to: the web, mail, or a path of the host. */
export function safeLink(href: string | undefined, origin: string): string | undefined {
  if (!href) return undefined;
  try {
    const url = new URL(href, href.startsWith('/') ? origin : undefined);
    return SAFE_PROTOCOLS.includes(url.protocol) ? url.href : undefined;
  } catch {
    return undefined;
  }
}
