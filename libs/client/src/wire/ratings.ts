import { z } from 'zod';

/** What a person thought of an answer. */
export type Rating = z.infer<typeof ratingSchema>;
export const ratingSchema = z.object({
  value: z.enum(['up', 'down']),
  text: z.string().nullable(),
});

export interface RatingRequest {
  value: Rating['value'];
  /** At most 1,000 characters. */
  text?: string;
}
