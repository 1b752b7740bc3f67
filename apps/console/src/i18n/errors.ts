import type { Texts } from './texts';

/** The console's own code, for a token callback of the host's that has failed. */
export const TOKEN_UNAVAILABLE = 'assistant-token-unavailable';

const NO_ANSWER = 'assistant-answer-not-begun';

type ErrorSentences = Texts['errors'];

/** A turn that fails at the model's length limit has no answer, so there is no rest to ask for. */
export function endingCodeOf({
  status,
  errorCode,
}: {
  status?: string;
  errorCode?: string | null;
}): string | null {
  return status === 'failed' && errorCode === 'assistant-answer-cut-off'
    ? NO_ANSWER
    : (errorCode ?? null);
}

/** `undefined` for a code of a later release, or one that a tool made up. */
export function sentenceFor(sentences: ErrorSentences, code: string | null): string | undefined {
  return code !== null && Object.hasOwn(sentences, code)
    ? sentences[code as keyof ErrorSentences]
    : undefined;
}
