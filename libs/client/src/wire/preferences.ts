import { z } from 'zod';

export type Preferences = z.infer<typeof preferencesSchema>;
export const preferencesSchema = z.object({
  style: z.enum(['default', 'direct', 'personal', 'detailed']),
  addressForm: z.enum(['informal', 'formal']),
  responseLength: z.enum(['short', 'normal', 'long']),
  customInstructions: z
    .string()
    .describe('At most 1,000 characters. Markup is stripped, and it can only ask for a style.'),
  language: z
    .string()
    .optional()
    .describe(
      'A language tag for the screens, absent if they follow the page and the browser. When saving, an empty one removes it, and leaving it out keeps it.',
    ),
});
