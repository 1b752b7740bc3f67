/** Of the whole turn so far, pauses included. */
export interface TurnUsage {
  inputTokens: number;
  outputTokens: number;
  toolCalls: number;
}
