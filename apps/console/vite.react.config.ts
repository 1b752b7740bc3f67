import { join } from 'node:path';
import { defineConfig, type Plugin } from 'vite';
import { adjustableRem, publicTypes, stylesInScript } from './vite.for-hosts.js';
import { leanLibraries } from './vite.lean-libraries.js';

const SOURCE = join(import.meta.dirname, 'src/react');

/** The console is written for React 19, and this part of it also runs on a host's React 18. */
const fitForReact18: Plugin = {
  name: 'fit-for-react-18',
  enforce: 'pre',
  transform: {
    filter: { id: /apps\/console\/src\/.*\.tsx?$/ },
    handler(code) {
      const newer = /\buse(EffectEvent|ActionState|Optimistic)?\(|<\w*Context value/.exec(code);
      if (newer) this.error(`React 18 does not have "${newer[0]}".`);
    },
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [
    fitForReact18,
    stylesInScript,
    leanLibraries,
    publicTypes(join(SOURCE, 'public-types.ts'), 'index.d.ts'),
  ],
  define: { 'process.env.NODE_ENV': JSON.stringify('production') },
  css: { postcss: { plugins: [adjustableRem] } },
  build: {
    outDir: '../../dist/react',
    emptyOutDir: true,
    lib: { entry: join(SOURCE, 'index.ts'), formats: ['es'], fileName: 'index' },
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // The client stays outside, so that a host's `instanceof AssistantClientError` holds. The query
      // cache comes along, with a context of its own that the host's copy of that library never sees.
      external: [/^react(-dom)?(\/|$)/, 'nest-assistant/client'],
      checks: { moduleLevelDirective: false },
      output: {
        postBanner: "'use client';",
        chunkFileNames: ({ isDynamicEntry }) => (isDynamicEntry ? 'card.js' : 'shared.js'),
      },
    },
  },
});
