// The elements' modules touch the DOM as they load, and a server that renders the page has none.
if (typeof customElements !== 'undefined') {
  void import('./chat-element').then(({ ChatElement }) =>
    define('nest-assistant-chat', ChatElement),
  );
  void import('./proposals/proposals-element').then(({ ProposalsElement }) =>
    define('nest-assistant-proposals', ProposalsElement),
  );
}

function define(tag: string, element: CustomElementConstructor): void {
  if (!customElements.get(tag)) customElements.define(tag, element);
}
