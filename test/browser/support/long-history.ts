import type { Page } from 'playwright-core';

/** Has every chat begin with `count` messages, as far as the page can tell. Real turns would take a minute. */
export function prependHistory(page: Page, count: number) {
  const history = Array.from({ length: count }, (_, index) => ({
    id: `earlier-${index}`,
    sequence: index - count + 1,
    createdAt: new Date(0).toISOString(),
    parts: [{ type: 'text', text: `Message **${index}**` }],
    ...(index % 2 === 0 ? { role: 'user' } : { role: 'assistant', status: 'completed' }),
  }));
  return page.route(/\/conversations(\/[\w-]+)?$/, async (route) => {
    const response = await route.fetch();
    const chat = await response.json();
    const json = chat.messages ? { ...chat, messages: [...history, ...chat.messages] } : chat;
    await route.fulfill({ response, json });
  });
}
