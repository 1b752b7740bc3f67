import { z } from 'zod';

export type UploadedFile = z.infer<typeof uploadedFileSchema>;
export const uploadedFileSchema = z.object({
  id: z.string(),
  name: z.string(),
  mediaType: z.string().describe('As its content has it, whatever the upload called it.'),
  size: z.number().describe('In bytes.'),
});

/** A file that was sent with a message. */
export type FilePart = z.infer<typeof filePartSchema>;
export const filePartSchema = z.object({ type: z.literal('file'), ...uploadedFileSchema.shape });
