// Bundles the modules on standard input, a JSON object of names and sources, with this folder's packages.
// It writes such an object of scripts. All go in one process, since each start takes a while.
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { build } from 'vite';

const root = import.meta.dirname;
const scripts = {};

for (const [name, source] of Object.entries(await json(process.stdin))) {
  const entry = join(root, `${name}.tsx`);
  const { output } = await build({
    root,
    configFile: false,
    logLevel: 'error',
    plugins: [
      {
        name: 'example',
        enforce: 'pre',
        resolveId: (id) => (id === entry ? id : id.endsWith('.css') ? '\0styles' : null),
        load: (id) => (id === entry ? source : id === '\0styles' ? '' : null),
      },
    ],
    // React and the icons are the project's own, which spares installing them twice.
    resolve: { alias: { 'lucide-react': join(root, '../../node_modules/lucide-react') } },
    define: { 'process.env.NODE_ENV': '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      write: false,
      minify: false,
      modulePreload: false,
      rolldownOptions: {
        input: entry,
        tsconfig: false,
        shimMissingExports: true,
        checks: { moduleLevelDirective: false },
        output: { codeSplitting: false },
      },
    },
  });
  scripts[name] = output[0].code;
}
process.stdout.write(JSON.stringify(scripts));
