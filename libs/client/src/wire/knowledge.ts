import { z } from 'zod';

/** The best passage of one document. */
export type Passage = z.infer<typeof passageSchema>;
export const passageSchema = z.object({
  documentId: z.string(),
  title: z.string(),
  text: z.string(),
  link: z.string().nullable().describe('A path or an http(s) URL.'),
});

/** A passage that the turn has retrieved, and that its answer cites as `[number]`. */
export type SourcePart = z.infer<typeof sourcePartSchema>;
export const sourcePartSchema = z.object({
  type: z.literal('source'),
  number: z.number(),
  collection: z.string(),
  ...passageSchema.shape,
});

export interface KnowledgeQuery {
  query: string;
  /** 10 unless given, and at most 50. */
  limit?: number;
}

export type KnowledgeCollection = z.infer<typeof knowledgeCollectionSchema>;
export const knowledgeCollectionSchema = z.object({
  id: z.string(),
  description: z.string(),
  policy: z.string().nullable(),
  documents: z.number().describe('How many the administrator can see.'),
});

export type DocumentSummary = z.infer<typeof documentSummarySchema>;
export const documentSummarySchema = z.object({
  id: z.string(),
  title: z.string(),
  link: z.string().nullable(),
  tenantId: z.string().nullable(),
  subject: z.object({ type: z.string(), id: z.string() }).nullable(),
  updatedAt: z.string(),
  canEdit: z.boolean().describe("False for a tenant's administrator, if all tenants share it."),
});

export type KnowledgeDocument = z.infer<typeof knowledgeDocumentSchema>;
export const knowledgeDocumentSchema = z.object({
  ...documentSummarySchema.shape,
  text: z.string(),
});

export interface DocumentChange {
  title: string;
  text: string;
  link?: string | null;
}
