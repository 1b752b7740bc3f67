import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, type Plugin } from 'vite';
import { leanLibraries, replaced } from './vite.lean-libraries.js';

const SOURCE = join(import.meta.dirname, 'src/widget');

/** A shadow root cannot use a style sheet of the page's, so the script carries its own. */
const stylesInScript: Plugin = {
  name: 'styles-in-script',
  enforce: 'post',
  generateBundle(_options, bundle) {
    const { 'widget.js': script, 'widget.css': sheet } = bundle;
    if (script?.type !== 'chunk' || sheet?.type !== 'asset')
      return this.error('A file is missing.');
    script.code = script.code.replace('WIDGET_STYLES', () => JSON.stringify(String(sheet.source)));
    delete bundle['widget.css'];
  },
};

/** The widget administers nothing, and keeps its client to itself. */
const withoutAdminRoutes = replaced(
  'without-admin-routes',
  /client\/src\/routes\/admin-routes\.ts$/,
  'export class AdminRoutes {}',
);

const publicTypes: Plugin = {
  name: 'public-types',
  generateBundle() {
    const source = readFileSync(join(SOURCE, 'public-types.ts'), 'utf8');
    this.emitFile({ type: 'asset', fileName: 'widget.d.ts', source });
  },
};

/** `rem` reaches through a shadow root, and some pages make it 10 px. They need a way to undo that. */
const adjustableRem = {
  postcssPlugin: 'adjustable-rem',
  Declaration(declaration: { prop: string; value: string }) {
    if (declaration.prop === '--unit') return;
    declaration.value = declaration.value.replace(/(-?[\d.]+)rem\b/g, 'calc($1 * var(--unit))');
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [stylesInScript, leanLibraries, withoutAdminRoutes, publicTypes],
  // Vite leaves this to whoever bundles a library, and a script tag has no one to do it.
  define: { 'process.env.NODE_ENV': JSON.stringify('production') },
  css: { postcss: { plugins: [adjustableRem] } },
  resolve: {
    tsconfigPaths: true,
    // React alone would take half of the widget's 125 kB.
    alias: { react: 'preact/compat', 'react-dom': 'preact/compat' },
  },
  build: {
    outDir: '../../dist/widget',
    emptyOutDir: true,
    lib: { entry: join(SOURCE, 'index.ts'), formats: ['es'], fileName: 'widget' },
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // The libraries' "use client" means nothing outside React's server components.
      checks: { moduleLevelDirective: false },
      // One file, so that a host can serve it from anywhere.
      output: { codeSplitting: false, minify: true, comments: false },
    },
  },
});
