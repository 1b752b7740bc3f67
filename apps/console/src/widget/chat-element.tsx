import { RenderingElement } from './rendering-element';
import type { AssistantClientOptions, PageActions } from 'nest-assistant/client';
import { createRoot, type Root } from 'react-dom/client';
import { refuseStrayDrops } from '../chat/files/file-drops';
import { openLinksInPlace } from './open-links';
import type {
  AssistantChatElement,
  DisplayRenderer,
  LinkOpener,
  PageContextProvider,
} from './public-types';
import { createSession, type Session } from './session';
import { Widget } from './widget';

const PROPERTIES = [
  'options',
  'pageContext',
  'suggestions',
  'renderers',
  'pageActions',
  'openLink',
] as const;

export class ChatElement extends RenderingElement implements AssistantChatElement {
  static readonly observedAttributes = ['lang', 'theme', 'agent-id', 'sign-in-url'];

  readonly #given: Partial<Pick<AssistantChatElement, (typeof PROPERTIES)[number]>> = {};
  /** Outlives the rendering, so that an element that is put back goes on where it was. */
  #session?: Session;
  #root?: Root;

  constructor() {
    super();
    refuseStrayDrops(this.shadow);
    openLinksInPlace(this.shadow, this);
    // What a page set before the element was defined would hide the accessors.
    for (const name of PROPERTIES) {
      Object.assign(this.#given, { [name]: this[name] });
      Reflect.deleteProperty(this, name);
    }
  }

  get options(): AssistantClientOptions | undefined {
    return this.#given.options;
  }

  set options(options: AssistantClientOptions | undefined) {
    this.#given.options = options;
    this.#session?.retryFailedQueries();
    this.updateSoon();
  }

  get pageContext(): PageContextProvider | undefined {
    return this.#given.pageContext;
  }

  set pageContext(pageContext: PageContextProvider | undefined) {
    this.#given.pageContext = pageContext;
    // Not in the middle of a framework's rendering.
    queueMicrotask(() => void this.#session?.page.look());
  }

  get suggestions(): string[] | undefined {
    return this.#given.suggestions;
  }

  set suggestions(suggestions: string[] | undefined) {
    this.#given.suggestions = suggestions;
    this.updateSoon();
  }

  get renderers(): Record<string, DisplayRenderer> | undefined {
    return this.#given.renderers;
  }

  set renderers(renderers: Record<string, DisplayRenderer> | undefined) {
    this.#given.renderers = renderers;
    this.updateSoon();
  }

  get pageActions(): PageActions | undefined {
    return this.#given.pageActions;
  }

  set pageActions(pageActions: PageActions | undefined) {
    this.#given.pageActions = pageActions;
  }

  get openLink(): LinkOpener | undefined {
    return this.#given.openLink;
  }

  set openLink(openLink: LinkOpener | undefined) {
    this.#given.openLink = openLink;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // A browser forgets how far something was scrolled when it is moved.
    const transcript = this.shadow.querySelector('.transcript > section');
    transcript?.scrollTo({ top: transcript.scrollHeight });
  }

  protected update(): void {
    const { options } = this;
    if (this.#session?.baseUrl !== options?.baseUrl) {
      this.#unmount();
      this.#session = options && createSession(this, options.baseUrl);
    }
    if (!options || !this.#session || !this.isConnected) {
      this.#unmount();
      return;
    }
    this.#root ??= createRoot(this.shadow);
    this.#root.render(
      <Widget
        host={this}
        options={options}
        session={this.#session}
        lang={this.lang}
        pageLang={
          this.parentElement?.closest('[lang]')?.getAttribute('lang') ||
          document.documentElement.lang
        }
        theme={this.getAttribute('theme') ?? undefined}
        agentId={this.getAttribute('agent-id') ?? undefined}
        signInUrl={this.getAttribute('sign-in-url') ?? undefined}
        suggestions={this.suggestions}
      />,
    );
  }

  #unmount(): void {
    this.#root?.unmount();
    this.#root = undefined;
  }
}
