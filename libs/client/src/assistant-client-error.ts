import type { ErrorBody, FieldError, RefusalCode } from './wire/index.js';

/** What went wrong between the client and the server, where the server could not say. */
export type ClientErrorCode =
  'assistant-unreachable' | 'assistant-unexpected-response' | 'assistant-stream-interrupted';

/** Every failure of a request, except an abort: that rejects with the signal's reason. */
export class AssistantClientError extends Error {
  override readonly name = 'AssistantClientError';
  readonly code: RefusalCode | ClientErrorCode | (string & {});
  /** The HTTP status, or 0 when no response arrived. */
  readonly status: number;
  /** By field. Empty unless the code is `assistant-validation`. */
  readonly errors: Record<string, FieldError[]>;

  constructor(status: number, body: Omit<ErrorBody, 'messageKey'>, options?: ErrorOptions) {
    super(body.message, options);
    this.code = body.code;
    this.status = status;
    this.errors = body.errors ?? {};
  }
}

const messages: Record<ClientErrorCode, string> = {
  'assistant-unreachable': 'The assistant could not be reached.',
  'assistant-unexpected-response': 'The response did not come from the assistant: check baseUrl.',
  'assistant-stream-interrupted': 'The stream ended before the turn did.',
};

export function clientError(
  code: ClientErrorCode,
  status: number,
  cause?: unknown,
): AssistantClientError {
  const options = cause === undefined ? undefined : { cause };
  return new AssistantClientError(status, { code, message: messages[code] }, options);
}
