import type { ClientErrorCode } from '../../assistant-client-error.js';
import type { RefusalCode, ToolResultCode, TurnErrorCode } from '../../wire/index.js';

/** The screens make these two up themselves. */
type ScreenCode = 'assistant-token-unavailable' | 'assistant-answer-not-begun';

export const errors = {
  'assistant-unreachable': 'The assistant cannot be reached. Check your connection.',
  'assistant-token-unavailable':
    'The application could not confirm who you are. Sign in to it again, or try again. If this goes on, tell your administrator.',
  'assistant-unexpected-response': 'The server gave an unexpected answer. Try again in a moment.',
  'assistant-stream-interrupted': 'The connection was lost before the answer was complete.',

  'assistant-unauthenticated':
    'You are not signed in, or your session has ended. Sign in to the application, then try again.',
  'assistant-forbidden': 'Your account has no access to the assistant. Ask your administrator.',
  'assistant-validation': 'Some of the values were not accepted.',
  'assistant-payload-too-large': 'That is too much to send at once. Make it shorter.',
  'assistant-route-not-found': 'The server does not offer this. Reload the page.',
  'assistant-request-refused': 'The application refused this request.',
  'assistant-storage-unavailable': 'The assistant cannot reach its storage. Try again in a moment.',
  'assistant-internal-error': 'Something went wrong on the server. Try again in a moment.',
  'assistant-agent-not-found': 'This agent is no longer available. Start a new chat.',
  'assistant-agent-forbidden': 'Your account has no access to this agent.',
  'assistant-conversation-not-found': 'This chat does not exist, or it has been deleted.',
  'assistant-conversation-busy': 'This chat is still busy with an earlier message.',
  'assistant-message-invalid': 'Write a message first.',
  'assistant-message-too-long': 'This message is too long. Make it shorter.',
  'assistant-message-duplicate': 'This message has already been sent.',
  'assistant-too-many-turns': 'Too many answers are under way. Try again when one has finished.',
  'assistant-too-many-requests': 'You have made too many requests. Try again in a minute.',
  'assistant-too-many-sockets': 'The assistant is open in too many tabs. Close some of them.',
  'assistant-authentication-unavailable':
    'Your sign-in cannot be checked right now. Try again shortly.',
  'assistant-cross-site-request': 'This site is not allowed to use the assistant.',
  'assistant-approval-not-found': 'This proposal no longer exists.',
  'assistant-approval-expired': 'The proposal expired before it was decided. Ask again if needed.',
  'assistant-approval-not-pending': 'This proposal has already been decided or withdrawn.',
  'assistant-proposal-hash-mismatch': 'The proposal is not the one you saw. Look at it again.',
  'assistant-version-conflict': 'Someone else changed this in the meantime. Load it again.',
  'assistant-agent-exists': 'An agent with this id already exists.',
  'assistant-code-agent-not-deletable':
    'This agent is part of the application, so it cannot be deleted.',
  'assistant-agent-disabled': 'An administrator has switched this agent off.',
  'assistant-agent-stopped': 'An administrator has stopped this agent.',
  'assistant-message-not-found': 'This message no longer exists.',
  'assistant-message-not-replaceable': 'This message can no longer be edited.',
  'assistant-nothing-to-retry': 'This answer can no longer be given again.',
  'assistant-action-not-found': 'The assistant no longer waits for this page.',
  'assistant-action-not-pending': 'The assistant no longer waits for this page.',
  'assistant-question-not-found': 'This question no longer exists.',
  'assistant-question-expired': 'The question expired before it was answered. Ask again if needed.',
  'assistant-question-not-pending': 'This question has already been answered or withdrawn.',
  'assistant-subject-not-found': 'This item does not exist, or you have no access to it.',
  'assistant-subject-access-denied': 'Your role on this item does not allow that.',
  'assistant-subject-unavailable':
    'The application could not look up this item. Try again in a moment.',
  'assistant-agent-does-not-work-on': 'This agent does not work on this kind of item.',
  'assistant-run-not-found': 'This run no longer exists.',
  'assistant-run-chain-too-deep':
    'Too many runs have started each other, so this one was not started.',
  'assistant-tenant-required': 'This work names no tenant, so it was not started.',
  'assistant-run-not-retryable': 'Only a run that failed or was cancelled can be tried again.',
  'assistant-trigger-not-found': 'This trigger does not exist.',
  'assistant-webhook-signature-invalid': 'The webhook’s signature is missing, wrong or too old.',
  'assistant-webhook-payload-invalid': 'The webhook did not hold what its trigger expects.',
  'assistant-approval-policy-denied': 'You are not one of those who may decide on this proposal.',
  'assistant-four-eyes-required': 'You set this in motion, so someone else has to decide.',
  'assistant-approval-already-decided': 'You have already approved this. It now waits for others.',
  'assistant-approval-not-undoable':
    'This cannot be undone now. It may have been undone already, or what it changed is gone.',
  'assistant-approval-not-resolvable': 'Only a proposal whose outcome is unknown can be resolved.',
  'assistant-proposal-already-open':
    'The same change has already been proposed, and is still open.',
  'assistant-decide-in-conversation': 'Decide on this proposal in its conversation.',
  'assistant-decide-in-inbox': 'Approvers decide on this proposal in their inbox.',
  'assistant-question-forbidden': 'This question was asked of someone else.',
  'assistant-mcp-host-blocked': 'The server is not allowed to contact this address.',
  'assistant-mcp-server-not-found': 'This MCP server does not exist.',
  'assistant-mcp-server-exists': 'There is already an MCP server with this id.',
  'assistant-mcp-tool-not-found': 'The server has no such tool.',
  'assistant-mcp-connection-not-found': 'You are not connected to this server.',
  'assistant-mcp-flow-not-found':
    'This authorization has expired or was already used. Start again.',
  'assistant-mcp-unreachable': 'The MCP server gave no usable answer.',
  'assistant-mcp-unauthorized': 'The MCP server needs to be authorized.',
  'assistant-consult-asker-decides': 'Whoever consulted the agent decides this, in their own chat.',
  'assistant-consultations-not-allowed':
    'The application does not let this agent be made consultable.',
  'assistant-consultation-in-code':
    'The code defines this consultation, so it cannot be changed here.',
  'assistant-consultation-not-found': 'The agent has no such consultation.',
  'assistant-feedback-not-accepted': 'Feedback is for proposals that did not go ahead.',
  'assistant-replay-not-found': 'This replay does not exist.',
  'assistant-consult-agent-unavailable': 'That agent cannot answer at the moment.',
  'assistant-consult-subject-unavailable':
    'That subject does not exist, or you have no access to it.',
  'assistant-consult-depth-exceeded': 'No further agent can be brought in.',
  'assistant-consult-budget-exhausted': 'Today’s consultations are used up.',
  'assistant-consult-proposal-refused': 'This change cannot be proposed in a consultation.',
  'assistant-consult-proposal-left': 'You left this to the approvers.',
  'assistant-turn-unreachable':
    'The answer cannot be followed right now. It appears when it is done.',
  'assistant-shutting-down': 'The server is restarting. Try again in a moment.',

  'assistant-file-not-found': 'This file is no longer there.',
  'assistant-file-too-large': 'This file is too large.',
  'assistant-file-type-unknown':
    'This kind of file cannot be read. Send an image, PDF, DOCX, XLSX, CSV or text.',
  'assistant-file-locked': 'This file has a password. Send a copy without one.',
  'assistant-file-without-text':
    'This file has no text. If it is a scan, send its pages as images.',
  'assistant-file-format-outdated': 'This is an old Office file. Save it as DOCX, XLSX or PDF.',
  'assistant-file-empty': 'This file is empty.',
  'assistant-file-damaged': 'This file is damaged.',
  'assistant-file-too-complex': 'This file holds more than can be read. Send a part of it.',
  'assistant-file-reader-missing':
    'The application is not set up to read this kind of file. Tell an administrator.',
  'assistant-too-many-files': 'You have too many unsent files. Send or remove some.',
  'assistant-images-not-supported': 'This agent’s language model takes no images.',
  'assistant-model-refused-image':
    'The language model did not accept an image. Try a smaller one, or a PNG or JPEG.',
  'assistant-collection-not-found': 'This collection does not exist.',
  'assistant-document-not-found': 'This document does not exist.',
  'assistant-memory-not-found': 'This memory has already been deleted.',
  'assistant-memory-full': 'The memory is full. Delete something to make room.',

  'assistant-server-lost': 'The server stopped in the middle of this answer.',
  'assistant-page-unanswered': 'The page did not answer the assistant in time.',
  'assistant-turn-timeout': 'The answer took too long and was stopped.',
  'assistant-model-unavailable': 'The language model is not available right now.',
  'assistant-model-refused': 'The language model declined to answer. Try other words.',
  'assistant-model-quota':
    'The language model’s credit or quota is used up. Tell an administrator.',
  'assistant-model-misconfigured':
    'The language model is not set up correctly. Tell an administrator.',
  'assistant-context-too-long':
    'This is too much for the language model to read at once. Send less text, or ask for less data.',
  'assistant-answer-not-begun': 'The model reached its length limit before it wrote an answer.',
  'assistant-answer-cut-off':
    'This answer was cut off at the model’s length limit. Ask for the rest.',
  'assistant-budget-exhausted': 'Today’s allowance is used up.',
  'assistant-tool-call-limit-reached': 'The assistant reached its limit of steps for one answer.',
  'assistant-answer-too-long': 'The answer grew too long and was cut off.',
  'assistant-run-superseded': 'A newer run has taken the place of this one.',

  'ai-tool-not-authorized': 'This action is not allowed for you.',
  'ai-tool-invalid-arguments': 'The assistant gave this action values that it does not accept.',
  'ai-tool-failed': 'This action failed.',
  'ai-tool-timeout': 'This action took too long.',
  'ai-tool-outcome-unknown': 'This may or may not have happened. Check before you try again.',
  'assistant-approval-rejected': 'The proposal was rejected, so it was not carried out.',
  'assistant-approval-stale':
    'Something changed after this was proposed, so it was not carried out.',
  'assistant-proposal-vetoed': 'The application did not allow this to be carried out.',
  'assistant-actor-unavailable': 'Your rights could not be checked, so this was not carried out.',
  'assistant-already-done': 'This change had already been made, so it was not made again.',
  'assistant-turn-interrupted': 'The answer ended before this action did.',
} as const satisfies Record<
  RefusalCode | TurnErrorCode | ToolResultCode | ClientErrorCode | ScreenCode,
  string
>;
