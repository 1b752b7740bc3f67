import { readNotes } from '../../engine/index.js';
import { isRecord } from '../../platform/index.js';

/** A tool that a front end carries out itself, as both protocols describe it. */
export interface FrontEndTool {
  name?: unknown;
  description?: unknown;
  parameters?: unknown;
}

/** What a request says about the page that it comes from. */
export interface PageInput {
  clientContext: unknown;
  /** The model gets only a part of the notes in `clientContext`. */
  isContextCut: boolean;
  tools: FrontEndTool[];
}

/** Nothing is refused here: the turn bounds a `clientContext`, and leaves out what is malformed. */
export function withNotes(clientContext: unknown, added: unknown): Omit<PageInput, 'tools'> {
  const given = isRecord(clientContext) ? clientContext : {};
  const notes = [given.notes, added].flat();
  return { clientContext: { ...given, notes }, isContextCut: readNotes(notes).isCut };
}
