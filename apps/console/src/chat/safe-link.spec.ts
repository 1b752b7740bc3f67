import { safeLink } from './safe-link';

const ORIGIN = 'https://host.test';

it.each([
  ['https://example.com/a?b', 'https://example.com/a?b'],
  ['mailto:team@example.com', 'mailto:team@example.com'],
  ['/projects/p1', 'https://host.test/projects/p1'],
])('lets %s through', (href, address) => {
  expect(safeLink(href, ORIGIN)).toBe(address);
});

it.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,x',
  'file:///a',
  '#note',
  'a/b',
  '//other.test/a',
  '/\\other.test',
  '/\t/other.test',
  '/.//other.test',
  'https://host.test//other.test',
  '',
])('refuses "%s"', (href) => {
  expect(safeLink(href, ORIGIN)).toBeUndefined();
});
