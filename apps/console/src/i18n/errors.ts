import type {
  ClientErrorCode,
  RefusalCode,
  ToolResultCode,
  TurnErrorCode,
} from 'nest-assistant/client';

export type ErrorSentences = Record<
  RefusalCode | TurnErrorCode | ToolResultCode | ClientErrorCode,
  string
>;

/** `undefined` for a code of a later release, or one that a tool made up. */
export function sentenceFor(sentences: ErrorSentences, code: string | null): string | undefined {
  return code !== null && Object.hasOwn(sentences, code)
    ? sentences[code as keyof ErrorSentences]
    : undefined;
}
