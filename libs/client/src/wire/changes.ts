import { z } from 'zod';

/** One thing that a call will create, update or delete. */
export type Change = z.infer<typeof changeSchema>;
export const changeSchema = z.object({
  label: z.string(),
  action: z.enum(['create', 'update', 'delete']),
  fields: z.array(
    z.object({ label: z.string(), before: z.string().nullable(), after: z.string().nullable() }),
  ),
  rows: z
    .number()
    .optional()
    .describe('Present if it stands for this many rows of a table, whose fields are not shown.'),
});

/** The fields that an approval and each step of a plan have in common. */
export const changesShape = {
  changes: z
    .array(changeSchema)
    .nullable()
    .describe('`null` if the tool has no preview, or the reader may not see it.'),
  omittedChanges: z.number().optional().describe('How many more changes there are than are shown.'),
  dependsOnEarlierStep: z
    .literal(true)
    .optional()
    .describe('Of a step whose values are known only when it runs. Those stand as `?`.'),
};
