// Takes a fresh or outdated clone to where the demo and the tests can run. It needs only Node.
import { build } from './lib/build-steps.js';
import { installIfNeeded } from './lib/dependencies.js';

installIfNeeded();
// Each argument is the folder of another package to install.
for (const folder of process.argv.slice(2)) installIfNeeded(folder);
build({ onlyStale: true });
