import { dirname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SourceTextModule, SyntheticModule } from 'node:vm';

const AS_ES_MODULE = {
  supportsDynamicImport: true,
  supportsExportNamespaceFrom: true,
  supportsStaticESM: true,
  supportsTopLevelAwait: true,
};

export const sourceMaps = new Map();
const libraryModules = new Map();
const packages = new Map();

/**
 * Loads one test file into the worker's realm. Node imports the packages. The project's own files go
 * through Jest's resolver and transformer: those in `libs` once, and the others for each test file.
 */
export class ModuleLoader {
  #jest;
  #ownModules = new Map();

  constructor(jest) {
    this.#jest = jest;
  }

  async run(path) {
    try {
      await this.#evaluate(this.#source(path));
    } catch (error) {
      // Half-linked modules would fail the worker's later files too.
      libraryModules.clear();
      throw error;
    }
  }

  #resolve(specifier, from) {
    if (specifier === '@jest/globals') return moduleOf(this.#jest.jestGlobalsFor(from));
    const path = this.#jest.resolver.resolveStubModuleName(from, specifier);
    if (path) return this.#source(path);
    return cached(packages, specifier, async () => moduleOf(await import(specifier)));
  }

  #source(path) {
    const isLibrary = path.startsWith(join(this.#jest.rootDir, 'libs', sep));
    return cached(isLibrary ? libraryModules : this.#ownModules, path, () => {
      const { code, sourceMapPath } = this.#jest.transformer.transform(path, AS_ES_MODULE);
      if (sourceMapPath) sourceMaps.set(path, sourceMapPath);
      return new SourceTextModule(code, {
        identifier: path,
        initializeImportMeta: (meta) =>
          Object.assign(meta, {
            url: pathToFileURL(path).href,
            filename: path,
            dirname: dirname(path),
          }),
        importModuleDynamically: async (specifier) =>
          this.#evaluate(await this.#resolve(specifier, path)),
      });
    });
  }

  async #evaluate(module) {
    if (module.status === 'unlinked') {
      await module.link((specifier, { identifier }) => this.#resolve(specifier, identifier));
    }
    await module.evaluate();
    return module;
  }
}

async function moduleOf(exports) {
  const module = new SyntheticModule(Object.keys(exports), () => {
    for (const [name, value] of Object.entries(exports)) module.setExport(name, value);
  });
  await module.link(() => undefined);
  await module.evaluate();
  return module;
}

function cached(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return map.get(key);
}
