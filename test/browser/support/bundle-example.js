// Bundles the module on standard input as a host's build would, and writes it to standard output.
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'vite';

const root = join(import.meta.dirname, '../../..');
// Within the package, its own name leads through its `exports` to what has been built.
const entry = join(root, `example.${process.argv[2]}`);
const source = await text(process.stdin);

const { output } = await build({
  root,
  configFile: false,
  logLevel: 'error',
  plugins: [
    {
      name: 'example',
      enforce: 'pre',
      resolveId: (id) => (id === entry ? id : null),
      load: (id) => (id === entry ? source : null),
    },
  ],
  // Only React's development build runs effects twice in StrictMode.
  define: { 'process.env.NODE_ENV': '"development"' },
  oxc: { jsx: { development: false } },
  build: {
    write: false,
    minify: false,
    modulePreload: false,
    rolldownOptions: {
      input: entry,
      // The paths of the repository's tsconfig lead to the sources.
      tsconfig: false,
      checks: { moduleLevelDirective: false },
      output: { codeSplitting: false },
    },
  },
});
process.stdout.write(output[0].code);
