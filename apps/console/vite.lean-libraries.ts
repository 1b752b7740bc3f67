// Leaves out what the libraries bring along and a chat never uses.
import type { Plugin } from 'vite';

/** remark-gfm also sets up the writing of Markdown, which costs 7 kB and which a chat never does. */
const readOnlyMarkdown: Plugin = {
  name: 'read-only-markdown',
  transform: {
    filter: { id: /remark-gfm\/lib\/index\.js$/ },
    handler: (code) => code.replace('toMarkdownExtensions.push(gfmToMarkdown(settings))', ''),
  },
};

export function replaced(name: string, id: RegExp, code: string): Plugin {
  return { name, load: { filter: { id }, handler: () => code } };
}

/**
 * The renderer knows every attribute of HTML and SVG, which costs 6 kB. One that it does not know keeps
 * its name, and that is right for the few that Markdown yields.
 */
const withoutAttributeTables = replaced(
  'without-attribute-tables',
  /property-information\/index\.js$/,
  `export { find } from './lib/find.js';
  export const hastToReact = {}, html = { normal: {}, space: 'html' }, svg = html;`,
);

/** Markdown yields no `style` attribute. */
const withoutStyleParser = replaced(
  'without-style-parser',
  /node_modules\/style-to-object\//,
  'export default () => null;',
);

/** Every browser that runs the chat has `structuredClone`. */
const withoutClonePolyfill = replaced(
  'without-clone-polyfill',
  /@ungap\/structured-clone\/esm\/index\.js$/,
  'export default (value) => structuredClone(value);',
);

/** The client connects to the hub by WebSocket only. */
const withoutOtherTransports = replaced(
  'without-other-transports',
  /engine\.io-client\/build\/esm\/transports\/(polling-\w+|webtransport)\.js$/,
  'export const XHR = undefined, Fetch = undefined, WT = undefined;',
);

export const leanLibraries = [
  readOnlyMarkdown,
  withoutAttributeTables,
  withoutStyleParser,
  withoutClonePolyfill,
  withoutOtherTransports,
];
