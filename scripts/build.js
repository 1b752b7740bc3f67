import { build } from './lib/build-steps.js';

build({ onlyStale: process.argv.includes('--only-stale') });
