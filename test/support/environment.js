// Jest's environment for Node, without two costs that every test file would pay.
import { AsyncLocalStorage } from 'node:async_hooks';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// Fake timers replace `Date`, so it is not among these.
const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, Error, Function, JSON, Map, Math,
  Number, Object, Promise, Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap,
  WeakSet, isNaN, parseInt, process`;

const storages = new Set();
for (const name of ['run', 'enterWith']) {
  const original = AsyncLocalStorage.prototype[name];
  AsyncLocalStorage.prototype[name] = function (...values) {
    storages.add(this);
    return original.apply(this, values);
  };
}

export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    // In Jest's sandbox each use of a global calls out to Node. A constant of that name does not.
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }

  async teardown() {
    await super.teardown();
    // Node copies every storage that was ever used into each new promise, also in later test files.
    for (const storage of storages) storage.disable();
    storages.clear();
  }
}
