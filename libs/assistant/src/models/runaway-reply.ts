/** As many as OpenAI takes back in one message. Each is recorded, also when it is refused. */
export const MAX_CALLS_PER_REPLY = 128;

/** Several times what any model can write in one reply. */
const MAX_UNSEEN_CHARS = 2_000_000;

/** Ends the request. The log shows the name of the class. */
export class RunawayReply extends Error {}

/** For reasoning and arguments. What people see has a limit of its own. */
export function throwIfRunaway(draft: { output: { chars: number }; text: string }): void {
  if (draft.output.chars - draft.text.length > MAX_UNSEEN_CHARS) throw new RunawayReply();
}
