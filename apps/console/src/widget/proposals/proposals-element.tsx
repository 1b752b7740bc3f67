import { RenderingElement } from '../rendering-element';
import type { AssistantClientOptions, Proposal } from 'nest-assistant/client';
import { createRoot, type Root } from 'react-dom/client';
import { ChatProvider } from '../../chat/state/chat-context';
import type { ChatStore } from '../../chat/state/chat-store';
import { createEmbeddedStore } from '../../chat/state/embedded-store';
import { ForPerson } from '../../react/for-person';
import { SignInUrlContext } from '../../ui/error-notice';
import type { AssistantProposalsElement } from '../public-types';
import { CardsFrame } from './cards-frame';
import { SubjectProposals } from './subject-proposals';

export class ProposalsElement extends RenderingElement implements AssistantProposalsElement {
  static readonly observedAttributes = [
    'subject-type',
    'subject-id',
    'lang',
    'theme',
    'sign-in-url',
  ];

  #options?: AssistantClientOptions;
  #shown?: { baseUrl: string; store: ChatStore; root: Root };

  constructor() {
    super();
    // What a page set before the element was defined would hide the accessor.
    this.#options = this.options;
    Reflect.deleteProperty(this, 'options');
  }

  get options(): AssistantClientOptions | undefined {
    return this.#options;
  }

  set options(options: AssistantClientOptions | undefined) {
    this.#options = options;
    this.#shown?.store.retryFailedQueries();
    this.updateSoon();
  }

  protected update(): void {
    const attribute = (name: string) => this.getAttribute(name) || undefined;
    const [type, id] = [attribute('subject-type'), attribute('subject-id')];
    const options = this.isConnected && type && id ? this.#options : undefined;
    if (this.#shown?.baseUrl !== options?.baseUrl) {
      this.#shown?.root.unmount();
      this.#shown = undefined;
    }
    if (!options || !type || !id) return;

    const { baseUrl } = options;
    const { store, root } = (this.#shown ??= {
      baseUrl,
      store: createEmbeddedStore(baseUrl, () => this.#options),
      root: createRoot(this.shadow),
    });
    root.render(
      <ChatProvider store={store}>
        <SignInUrlContext value={attribute('sign-in-url')}>
          <CardsFrame host={this} lang={attribute('lang')} theme={attribute('theme')}>
            <ForPerson options={options}>
              <SubjectProposals key={`${type} ${id}`} {...{ type, id }} onChange={this.#tell} />
            </ForPerson>
          </CardsFrame>
        </SignInUrlContext>
      </ChatProvider>,
    );
  }

  readonly #tell = (proposal: Proposal) => {
    const event = { detail: { proposal }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent('assistant-proposal-change', event));
  };
}
