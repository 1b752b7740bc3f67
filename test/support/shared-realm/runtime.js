import { createRequire } from 'node:module';
import { ModuleLoader, sourceMaps } from './module-loader.js';

const require = createRequire(import.meta.url);
const { default: JestRuntime } = require('jest-runtime');

// The global symbols under which jest-circus keeps a file's tests, listeners and settings.
const STATE_OF_A_FILE = [
  'JEST_STATE_SYMBOL',
  'EVENT_HANDLERS',
  'TEST_TIMEOUT_SYMBOL',
  'RETRY_TIMES',
];

/**
 * Jest evaluates Nest, TypeORM, LangChain and the library anew for each file, which takes seconds
 * and discards what V8 has optimised. Where environment.js shares the worker's realm, this runtime
 * loads them once for each worker.
 */
export default class Runtime extends JestRuntime {
  #loader;

  constructor(config, environment, resolver, transformer, ...rest) {
    super(config, environment, resolver, transformer, ...rest);
    if (!environment.sharesRealm) return;
    this.#loader = new ModuleLoader({
      rootDir: config.rootDir,
      resolver,
      transformer,
      jestGlobalsFor: (path) => this.requireModuleOrMock(path, '@jest/globals'),
    });
  }

  /** Loads the test framework. `expect` uses `instanceof`, so it has to be in the tests' realm. */
  requireInternalModule(path, ...rest) {
    if (!this.#loader) return super.requireInternalModule(path, ...rest);
    for (const symbol of Object.getOwnPropertySymbols(globalThis)) {
      if (STATE_OF_A_FILE.includes(symbol.description)) delete globalThis[symbol];
    }
    delete require.cache[path];
    return require(path);
  }

  unstable_importModule(path, ...rest) {
    return this.#loader ? this.#loader.run(path) : super.unstable_importModule(path, ...rest);
  }

  getSourceMaps() {
    return this.#loader ? sourceMaps : super.getSourceMaps();
  }
}
