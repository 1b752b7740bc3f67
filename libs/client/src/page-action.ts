import type { PageActionDeclaration } from './wire/index.js';

/** Something that a page does when the model asks, as the widget and the React hooks take it. */
export interface PageAction extends Omit<PageActionDeclaration, 'name'> {
  /** What it returns, resolves with or throws goes to the model. */
  run(args: Record<string, unknown>): unknown;
}

/** By name. The model is offered those that the agent's definition allows. */
export type PageActions = Record<string, PageAction>;
