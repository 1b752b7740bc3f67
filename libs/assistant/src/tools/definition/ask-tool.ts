import { z } from 'zod';
import { defineTool } from './tool-definition.js';

/** The library's own tool for agents with `allowQuestions`. A person's answer is its result. */
export const askTool = defineTool({
  id: 'assistant.ask',
  displayName: { en: 'Ask a question', nl: 'Een vraag stellen' },
  description:
    'Let the person pick one of a few choices, when you cannot go on without it. Never use it to ask for approval.',
  input: z.object({
    question: z.string().trim().min(1).max(1000),
    choices: z
      .array(z.string().trim().min(1).max(200))
      .min(2)
      .max(6)
      .refine((choices) => new Set(choices).size === choices.length, 'must all be different'),
  }),
  effect: 'read-only',
});
