// The package ships this file as the types of `nest-assistant/widget`, so it holds nothing but types.
import type {
  AssistantClientOptions,
  ClientContext,
  PageActions,
  Proposal,
} from 'nest-assistant/client';

/**
 * Asked for each message, and whenever the page may have changed, since unsent text stays with its
 * page. If it throws, the message goes without a context.
 */
export type PageContextProvider = () =>
  ClientContext | undefined | Promise<ClientContext | undefined>;

/**
 * Draws a call's `display` into `element`, which is part of the page and takes its styles. It runs
 * once each time that the call comes on screen. If it throws or rejects, the display is shown plainly.
 * A function that it returns, or resolves with, is called when the call leaves the screen.
 *
 * @example
 * const showProject: DisplayRenderer<{ name: string }> = ({ name }, element) => {
 *   element.textContent = name;
 * };
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each renderer knows its own tool's display.
export type DisplayRenderer<Display = any> = (
  display: Display,
  element: HTMLElement,
  call: { toolId: string; invocationId: string },
) => unknown;

/**
 * Gets the path, query and fragment of a link to the page's own origin. If it returns `false`, the
 * link opens in a new tab after all.
 */
export type LinkOpener = (path: string) => unknown;

/**
 * `<nest-assistant-chat>`. Its attributes are `lang`, `theme`, `agent-id` and `sign-in-url`.
 *
 * @example
 * import 'nest-assistant/widget';
 *
 * const chat = document.createElement('nest-assistant-chat');
 * chat.options = { baseUrl: '/api/assistant', token: () => session.token };
 * chat.pageContext = () => ({ route: location.pathname, title: document.title });
 * document.body.append(chat);
 */
export interface AssistantChatElement extends HTMLElement {
  /** The chat appears once it has these. Another `baseUrl` starts it afresh. */
  options: AssistantClientOptions | undefined;
  pageContext: PageContextProvider | undefined;
  /** Messages to start an empty chat with, in place of the agent's own. */
  suggestions: string[] | undefined;
  /** By the id of the tool. */
  renderers: Record<string, DisplayRenderer> | undefined;
  /** What the model may ask the page to do, by name. */
  pageActions: PageActions | undefined;
  openLink: LinkOpener | undefined;
}

/**
 * `<nest-assistant-proposals>`: a subject's open proposals, live. Its attributes are `subject-type`,
 * `subject-id`, `lang`, `theme` and `sign-in-url`.
 */
export interface AssistantProposalsElement extends HTMLElement {
  /** The proposals appear once it has these, and a subject. */
  options: AssistantClientOptions | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    'nest-assistant-chat': AssistantChatElement;
    'nest-assistant-proposals': AssistantProposalsElement;
  }

  interface GlobalEventHandlersEventMap {
    /** An answer has ended or paused, so what the page shows may have changed. It bubbles. */
    'assistant-turn-end': CustomEvent<{ conversationId: string }>;
    /** A listed proposal has been decided, carried out or undone, here or elsewhere. It bubbles. */
    'assistant-proposal-change': CustomEvent<{ proposal: Proposal }>;
  }
}
