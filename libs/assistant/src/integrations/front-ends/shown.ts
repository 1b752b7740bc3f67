import { isRecord } from '../../platform/index.js';
import type { ToolCallPart, TurnErrorCode } from '../../wire.js';

const FAILURES: Partial<Record<string, string>> = {
  'assistant-server-lost': 'The server stopped in the middle of the answer.',
  'assistant-page-unanswered': 'The page did not answer in time.',
  'assistant-turn-timeout': 'The answer took too long.',
  'assistant-model-unavailable': 'The model cannot be reached at the moment.',
  'assistant-model-refused': 'The model refused the request.',
  'assistant-model-quota': "The model's credit or quota is used up. Tell an administrator.",
  'assistant-model-misconfigured': 'The model is not set up correctly. Tell an administrator.',
  'assistant-images-not-supported': "The agent's model takes no images.",
  'assistant-model-refused-image': 'The model refused an image. It may be too large or unreadable.',
  'assistant-context-too-long':
    'This is too much for the model to read at once. Send less text, or ask for less data.',
  'assistant-budget-exhausted': "Today's budget is used up.",
  'assistant-answer-too-long': 'The answer grew too long.',
} satisfies Partial<Record<TurnErrorCode, string>>;

export function failureText(errorCode: string | null | undefined): string {
  return FAILURES[errorCode ?? ''] ?? 'The answer was not completed.';
}

/** Front ends take arguments for an object, and a preview that is redacted or cut short is none. */
export function argumentsOf({
  argumentsPreview,
}: Pick<ToolCallPart, 'argumentsPreview'>): Record<string, unknown> {
  const parsed = jsonOrText(argumentsPreview);
  return isRecord(parsed) ? parsed : { preview: argumentsPreview };
}

export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
