import type { McpAuthorization, McpAuthorizationRequest } from 'nest-assistant/client';

/** Starts a flow that comes back to this page, and sends the browser off. */
export async function goToAuthorization(
  start: (request: McpAuthorizationRequest) => Promise<McpAuthorization>,
): Promise<void> {
  const { authorizationUrl } = await start({ returnUrl: location.origin + location.pathname });
  // The address is a remote server's word, and one with another scheme could run here.
  if (!/^https?:/i.test(authorizationUrl))
    throw new Error('The authorization URL is not a web address.');
  location.assign(authorizationUrl);
}
