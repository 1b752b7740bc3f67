import { join } from 'node:path';
import { defineConfig } from 'vite';
import { adjustableRem, publicTypes, stylesInScript } from './vite.for-hosts.js';
import { leanLibraries, replaced } from './vite.lean-libraries.js';

const SOURCE = join(import.meta.dirname, 'src/widget');

/** The widget administers nothing, and keeps its client to itself. */
const withoutAdminRoutes = replaced(
  'without-admin-routes',
  /client\/src\/routes\/admin-routes\.ts$/,
  'export class AdminRoutes {}',
);

export default defineConfig({
  root: import.meta.dirname,
  plugins: [
    stylesInScript,
    leanLibraries,
    withoutAdminRoutes,
    publicTypes(join(SOURCE, 'public-types.ts'), 'widget.d.ts'),
  ],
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
