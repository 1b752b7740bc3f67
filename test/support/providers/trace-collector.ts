import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';

/**
 * Turns LangSmith's tracing on for `work`, aimed at loopback, and answers with what it sent.
 * LangChain keeps its first client, so a test file uses this once, and no other tracing. The
 * end-to-end files share LangChain, so any after the first needs a sandbox: see docs/testing.md.
 */
export async function tracesDuring(
  work: (sent: () => Promise<string[]>) => Promise<unknown>,
): Promise<string[]> {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url ?? '');
    request.resume().on('end', () => response.end('{}'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const before = process.env;
  process.env = {
    ...before,
    LANGSMITH_TRACING: 'true',
    LANGSMITH_API_KEY: 'test',
    LANGSMITH_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  };
  const sent = async (): Promise<string[]> => {
    await awaitAllCallbacks();
    return [...paths];
  };
  try {
    await work(sent);
    return await sent();
  } finally {
    process.env = before;
    server.closeAllConnections();
    server.close();
  }
}
