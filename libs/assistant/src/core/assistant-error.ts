import type { ErrorBody, FieldError, RefusalCode } from './wire.js';

const REFUSALS: Record<RefusalCode, [status: number, message: string]> = {
  'assistant-unauthenticated': [401, 'The request has no valid credentials.'],
  'assistant-forbidden': [403, 'You do not have access to the assistant.'],
  'assistant-validation': [400, 'The request is not valid.'],
  'assistant-payload-too-large': [413, 'The request body is too large.'],
  'assistant-route-not-found': [404, 'The assistant is turned off, so this route does not exist.'],
  'assistant-request-refused': [400, 'The application refused the request.'],
  'assistant-storage-unavailable': [503, 'The database cannot be reached at the moment.'],
  'assistant-internal-error': [500, 'The assistant ran into an unexpected error.'],
  'assistant-agent-not-found': [404, 'There is no such agent.'],
  'assistant-agent-forbidden': [403, 'You do not have access to this agent.'],
  'assistant-conversation-not-found': [404, 'There is no such conversation.'],
  'assistant-conversation-busy': [409, 'The conversation is still answering or waits for you.'],
  'assistant-message-invalid': [400, 'The message is blank.'],
  'assistant-message-too-long': [400, 'The message is too long.'],
  'assistant-message-duplicate': [409, 'The conversation already has this clientMessageId.'],
  'assistant-too-many-turns': [429, 'You have too many answers in progress at once.'],
  'assistant-approval-not-found': [404, 'There is no such approval.'],
  'assistant-approval-expired': [409, 'The proposal has expired.'],
  'assistant-approval-not-pending': [409, 'The proposal has already been decided or closed.'],
  'assistant-proposal-hash-mismatch': [409, 'The proposal is not the one that the hash describes.'],
};

interface Particulars {
  /** Replaces the usual sentence. It never quotes conversation content. */
  message?: string;
  errors?: Record<string, FieldError[]>;
  status?: number;
}

/** A refusal with a stable code. */
export class AssistantError extends Error {
  override readonly name = 'AssistantError';
  readonly status: number;
  readonly errors?: Record<string, FieldError[]>;

  constructor(
    readonly code: RefusalCode,
    particulars: Particulars = {},
  ) {
    const [status, message] = REFUSALS[code];
    super(particulars.message ?? message);
    this.status = particulars.status ?? status;
    this.errors = particulars.errors;
  }

  toBody(): ErrorBody {
    const { code, message, errors } = this;
    return { code, messageKey: `nh-assistant.errors.${code}`, message, errors };
  }
}

export function invalidField(field: string, reason: FieldError, message: string): AssistantError {
  return new AssistantError('assistant-validation', { message, errors: { [field]: [reason] } });
}
