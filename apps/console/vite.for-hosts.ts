// What the builds share that run in a host's page: the widget's, and that of the React hooks.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

/** A shadow root cannot use a style sheet of the page's, so the script carries its own. */
export const stylesInScript: Plugin = {
  name: 'styles-in-script',
  enforce: 'post',
  generateBundle(_options, bundle) {
    const files = Object.values(bundle);
    const sheet = files.find(({ fileName }) => fileName.endsWith('.css'));
    const script = files.find(
      (file) => file.type === 'chunk' && file.code.includes('WIDGET_STYLES'),
    );
    if (script?.type !== 'chunk' || sheet?.type !== 'asset')
      return this.error('A file is missing.');
    script.code = script.code.replace('WIDGET_STYLES', () => JSON.stringify(String(sheet.source)));
    Reflect.deleteProperty(bundle, sheet.fileName);
  },
};

/** `rem` reaches through a shadow root, and some pages make it 10 px. They need a way to undo that. */
export const adjustableRem = {
  postcssPlugin: 'adjustable-rem',
  Declaration(declaration: { prop: string; value: string }) {
    if (declaration.prop === '--unit') return;
    declaration.value = declaration.value.replace(/(-?[\d.]+)rem\b/g, 'calc($1 * var(--unit))');
  },
};

/** Ships a file that holds nothing but types as the build's declarations. */
export function publicTypes(path: string, fileName: string): Plugin {
  return {
    name: 'public-types',
    generateBundle() {
      this.emitFile({ type: 'asset', fileName, source: readFileSync(path, 'utf8') });
    },
  };
}
