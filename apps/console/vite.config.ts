import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { leanLibraries } from './vite.lean-libraries.js';

export default defineConfig({
  root: import.meta.dirname,
  // The host chooses the path, and the server says which through a <base> element.
  base: './',
  plugins: [react(), leanLibraries],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The chat needs all of it at once, and a browser test holds its gzipped size to a budget.
    chunkSizeWarningLimit: 600,
    // The bundle ships in the package, so the notices of what it contains ship with it.
    license: { fileName: 'licenses.md' },
  },
});
