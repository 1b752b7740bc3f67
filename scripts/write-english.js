// Writes the file that translators start from. A test fails when it is behind the source.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENGLISH } from '../dist/libs/client/src/texts/dictionary.js';
import { ROOT } from './lib/run.js';

writeFileSync(join(ROOT, 'libs/languages/en.json'), `${JSON.stringify(ENGLISH, null, 2)}\n`);
