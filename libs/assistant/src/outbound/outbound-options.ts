import { isIPv6 } from 'node:net';
import { z } from 'zod';

/** As a URL has it: in lower case, in punycode, and an address in its one canonical form. */
const hostPattern = z.string().transform((text, context) => {
  const host = isIPv6(text) ? `[${text}]` : text;
  const isBare = /^(\[[^\]]+\]|(\*\.)?[^\s/\\:@?#*]+)$/.test(host);
  if (isBare && URL.canParse(`https://${host}`)) return hostOf(new URL(`https://${host}`));
  context.addIssue('must be a host name, "*." and a domain, or an address, with no scheme or port');
  return z.NEVER;
});

export const outboundSchema = z
  .strictObject({
    allowLoopback: z.boolean().optional(),
    allowedHosts: z.array(hostPattern).optional(),
  })
  .optional();

export type OutboundOptions = NonNullable<z.output<typeof outboundSchema>>;

/** Without the brackets of an IPv6 address, or the dot that may end a name. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|[\].]$/g, '');
}
