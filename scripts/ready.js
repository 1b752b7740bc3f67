// Takes a fresh or outdated clone to where the demo and the tests can run. It needs only Node.
import { build } from './lib/build-steps.js';
import { installIfNeeded } from './lib/dependencies.js';

installIfNeeded();
build({ onlyStale: true });
