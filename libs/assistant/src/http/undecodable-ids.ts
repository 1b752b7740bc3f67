import { AssistantError } from '../platform/index.js';
import type { RefusalCode } from '../wire.js';

const NOT_FOUND_IN: Record<string, RefusalCode | undefined> = {
  conversations: 'assistant-conversation-not-found',
  approvals: 'assistant-approval-not-found',
  questions: 'assistant-question-not-found',
  messages: 'assistant-message-not-found',
  actions: 'assistant-action-not-found',
  files: 'assistant-file-not-found',
  memories: 'assistant-memory-not-found',
  agents: 'assistant-agent-not-found',
  'ag-ui': 'assistant-agent-not-found',
  'ai-sdk': 'assistant-agent-not-found',
  threads: 'assistant-conversation-not-found',
  runs: 'assistant-run-not-found',
  triggers: 'assistant-trigger-not-found',
  consultations: 'assistant-consultation-not-found',
  replays: 'assistant-replay-not-found',
  servers: 'assistant-mcp-server-not-found',
  connections: 'assistant-mcp-server-not-found',
  tools: 'assistant-mcp-tool-not-found',
};

/** The refusal for an address, below the base path, whose percent signs cannot be decoded. */
export function undecodableId(url: string): AssistantError | undefined {
  // In these paths the id comes after a subject type of any name, so the table cannot match them.
  if (/^\/subjects\//i.test(url)) return new AssistantError('assistant-subject-not-found');
  if (/^\/(admin\/)?knowledge\//i.test(url))
    return new AssistantError(
      /knowledge\/[^/?]*%/i.test(url)
        ? 'assistant-collection-not-found'
        : 'assistant-document-not-found',
    );
  if (/^\/ai-sdk\/[^/?%]*\//i.test(url))
    return new AssistantError('assistant-conversation-not-found');
  const [, collection = ''] = /(ag-ui|ai-sdk|[a-z]+)\/[^/?]*%/.exec(url.toLowerCase()) ?? [];
  const code = Object.hasOwn(NOT_FOUND_IN, collection) ? NOT_FOUND_IN[collection] : undefined;
  return code && new AssistantError(code);
}
