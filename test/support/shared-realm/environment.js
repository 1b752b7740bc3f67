import { ModernFakeTimers } from '@jest/fake-timers';
import { TestEnvironment } from 'jest-environment-node';
import { ModuleMocker } from 'jest-mock';

/**
 * Gives an end-to-end file the worker's own globals, so that it can use the modules that earlier
 * files have loaded (see runtime.js). Any other file gets Jest's usual sandbox.
 */
export default class Environment extends TestEnvironment {
  #restore;

  constructor(config, context) {
    super(config, context);
    // Coverage is counted for each file, on modules that the sandbox instruments.
    this.sharesRealm =
      context.testPath.endsWith('.e2e-spec.ts') && !config.globalConfig.collectCoverage;
    if (!this.sharesRealm) return;

    this.global = globalThis;
    this.moduleMocker = new ModuleMocker(globalThis);
    this.fakeTimersModern = new ModernFakeTimers({
      config: config.projectConfig,
      global: globalThis,
    });

    // Jest replaces `console` and `process.exit` for each file, and a test may change `process.env`.
    const { console } = globalThis;
    const { env, exit } = process;
    process.env = { ...env };
    this.#restore = () => {
      Object.assign(globalThis, { console });
      Object.assign(process, { env, exit });
    };
  }

  async teardown() {
    await super.teardown();
    this.#restore?.();
  }
}
