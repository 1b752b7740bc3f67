const TAG = 'nest-assistant-chat';

// The chat's modules touch the DOM as they load, and a server that renders the page has none.
if (typeof customElements !== 'undefined') {
  void import('./chat-element').then(({ ChatElement }) => {
    if (!customElements.get(TAG)) customElements.define(TAG, ChatElement);
  });
}
