import { z } from 'zod';

/** Something that an agent keeps about a person. */
export type Memory = z.infer<typeof memorySchema>;
export const memorySchema = z.object({
  id: z.string(),
  agentId: z.string(),
  text: z.string(),
  updatedAt: z.string(),
});

export type Memories = z.infer<typeof memoriesSchema>;
export const memoriesSchema = z.object({
  items: z.array(memorySchema).describe('Oldest first.'),
  isEnabled: z.boolean().describe('While it is off, no agent reads or changes them.'),
  maxPerAgent: z.number(),
  maxChars: z.number(),
});

export interface MemoryChange {
  text: string;
}

export interface MemorySettings {
  isEnabled: boolean;
}
