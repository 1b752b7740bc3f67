import { HttpException } from '@nestjs/common';
import type { ErrorBody, FieldError, RefusalCode } from '../wire.js';

const REFUSALS: Record<RefusalCode, [status: number, message: string]> = {
  'assistant-unauthenticated': [401, 'The request has no valid credentials.'],
  'assistant-authentication-unavailable': [503, 'Credentials cannot be checked at the moment.'],
  'assistant-forbidden': [403, 'You do not have access to the assistant.'],
  'assistant-cross-site-request': [403, 'Another site may not make this request.'],
  'assistant-validation': [400, 'The request is not valid.'],
  'assistant-payload-too-large': [413, 'The request body is too large.'],
  'assistant-route-not-found': [
    404,
    'This route does not exist, because its feature is turned off.',
  ],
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
  'assistant-too-many-requests': [429, 'You have made too many requests in the last minute.'],
  'assistant-too-many-sockets': [429, 'You have too many live connections open at once.'],
  'assistant-approval-not-found': [404, 'There is no such approval.'],
  'assistant-approval-expired': [409, 'The proposal has expired.'],
  'assistant-approval-not-pending': [409, 'The proposal has already been decided or closed.'],
  'assistant-proposal-hash-mismatch': [409, 'The proposal is not the one that the hash describes.'],
  'assistant-version-conflict': [409, 'Someone else has changed this since you read it.'],
  'assistant-agent-exists': [409, 'There is already an agent with this id.'],
  'assistant-code-agent-not-deletable': [409, 'An agent that the code defines cannot be deleted.'],
  'assistant-agent-disabled': [409, 'The agent is turned off.'],
  'assistant-agent-stopped': [409, 'An administrator has stopped the agent.'],
  'assistant-message-not-found': [404, 'There is no such message.'],
  'assistant-message-not-replaceable': [409, 'This message cannot be replaced.'],
  'assistant-nothing-to-retry': [409, 'There is no answer to give again.'],
  'assistant-action-not-found': [404, 'There is no such action.'],
  'assistant-action-not-pending': [409, 'The action has already been run or withdrawn.'],
  'assistant-question-not-found': [404, 'There is no such question.'],
  'assistant-question-expired': [409, 'The question has expired.'],
  'assistant-question-not-pending': [409, 'The question has already been answered or withdrawn.'],
  'assistant-subject-not-found': [404, 'There is no such subject.'],
  'assistant-subject-access-denied': [403, 'Your role on the subject does not allow this.'],
  'assistant-subject-unavailable': [503, 'The application could not look up the subject.'],
  'assistant-agent-does-not-work-on': [409, 'The agent does not work on this kind of subject.'],
  'assistant-run-not-found': [404, 'There is no such run.'],
  'assistant-run-chain-too-deep': [409, 'Too many runs have caused each other.'],
  'assistant-tenant-required': [400, 'The application has tenants, and this work names none.'],
  'assistant-run-not-retryable': [409, 'Only a run that failed or was cancelled can be retried.'],
  'assistant-trigger-not-found': [404, 'There is no such trigger.'],
  'assistant-webhook-signature-invalid': [401, 'The signature is missing, wrong or too old.'],
  'assistant-webhook-payload-invalid': [400, 'The body is not what the trigger expects.'],
  'assistant-approval-policy-denied': [403, 'The approval policy does not let you decide this.'],
  'assistant-four-eyes-required': [403, 'Someone who did not initiate this has to decide it.'],
  'assistant-approval-already-decided': [409, 'You have already approved this proposal.'],
  'assistant-approval-not-undoable': [409, 'This change cannot be undone.'],
  'assistant-approval-not-resolvable': [
    409,
    'Only a proposal whose outcome is unknown can be resolved.',
  ],
  'assistant-proposal-already-open': [
    409,
    'The same call has already been proposed, and is still open.',
  ],
  'assistant-decide-in-conversation': [
    409,
    'A turn waits for this proposal, so decide it in its conversation.',
  ],
  'assistant-decide-in-inbox': [
    409,
    'No turn of a person waits for this proposal, so decide it under approvals.',
  ],
  'assistant-question-forbidden': [403, 'The question was asked of someone else.'],
  'assistant-mcp-host-blocked': [400, 'The server may not connect to this address.'],
  'assistant-mcp-server-not-found': [404, 'There is no such MCP server.'],
  'assistant-mcp-server-exists': [409, 'There is already an MCP server with this id.'],
  'assistant-mcp-tool-not-found': [404, 'The MCP server has no such tool.'],
  'assistant-mcp-connection-not-found': [404, 'You have no connection to this MCP server.'],
  'assistant-mcp-flow-not-found': [404, 'This authorization is unknown, used or expired.'],
  'assistant-mcp-unreachable': [502, 'The MCP server gave no usable answer.'],
  'assistant-mcp-unauthorized': [502, 'The MCP server did not accept the credentials.'],
  'assistant-consult-asker-decides': [
    403,
    'Whoever consulted the agent decides this, in their own chat.',
  ],
  'assistant-consultations-not-allowed': [
    409,
    'The application lets this agent have no consultations as data.',
  ],
  'assistant-consultation-in-code': [409, 'The code defines this consultation.'],
  'assistant-consultation-not-found': [404, 'The agent has no such consultation.'],
  'assistant-feedback-not-accepted': [
    409,
    'Feedback is for a proposal that was rejected, edited, expired, withdrawn or stale.',
  ],
  'assistant-replay-not-found': [404, 'There is no such replay.'],
  'assistant-file-not-found': [404, 'There is no such file.'],
  'assistant-file-too-large': [413, 'The file is too large.'],
  'assistant-file-type-unknown': [
    415,
    'This kind of file cannot be read. Send an image, PDF, DOCX, XLSX, CSV, Markdown or plain text.',
  ],
  'assistant-file-format-outdated': [415, 'The file is in an old Office format.'],
  'assistant-file-empty': [422, 'The file is empty.'],
  'assistant-file-locked': [422, 'The file is protected by a password.'],
  'assistant-file-without-text': [422, 'The file has no text. It may be a scan.'],
  'assistant-file-damaged': [422, 'The file is damaged.'],
  'assistant-file-too-complex': [422, 'The file holds more than can be read.'],
  'assistant-file-reader-missing': [
    415,
    'The application has not installed the reader for this kind of file.',
  ],
  'assistant-too-many-files': [429, 'You have too many files that have not been sent.'],
  'assistant-images-not-supported': [422, "The agent's model takes no images."],
  'assistant-collection-not-found': [404, 'There is no such collection.'],
  'assistant-document-not-found': [404, 'There is no such document.'],
  'assistant-memory-not-found': [404, 'There is no such memory.'],
  'assistant-turn-unreachable': [503, 'The node that runs this turn does not answer.'],
  'assistant-shutting-down': [503, 'This node is shutting down, and another can take the request.'],
};

interface Particulars {
  /** Replaces the usual sentence. It never quotes conversation content. */
  message?: string;
  errors?: Record<string, FieldError[]>;
  status?: number;
}

/** Nest declares `status` as private, and here it is public. */
const PublicHttpException: new (
  response: Record<string, unknown>,
  status: number,
) => Error & Pick<HttpException, 'getResponse' | 'getStatus'> = HttpException;

/** A refusal with a stable code. It is an `HttpException`, so a route of yours answers with it. */
export class AssistantError extends PublicHttpException {
  override readonly name = 'AssistantError';
  readonly status: number;
  readonly errors?: Record<string, FieldError[]>;

  constructor(
    readonly code: RefusalCode,
    particulars: Particulars = {},
  ) {
    const [usualStatus, usualMessage] = REFUSALS[code];
    const { status = usualStatus, message = usualMessage, errors } = particulars;
    super({ statusCode: status, ...bodyOf({ code, message, errors }) }, status);
    this.status = status;
    this.errors = errors;
  }

  toBody(): ErrorBody {
    return bodyOf(this);
  }
}

function bodyOf({
  code,
  message,
  errors,
}: Pick<AssistantError, 'code' | 'message' | 'errors'>): ErrorBody {
  return { code, messageKey: `nh-assistant.errors.${code}`, message, errors };
}

export function invalidField(field: string, reason: FieldError, message: string): AssistantError {
  return new AssistantError('assistant-validation', { message, errors: { [field]: [reason] } });
}
