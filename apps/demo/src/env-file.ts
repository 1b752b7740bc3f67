import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';

/** Node's own parser joins lines that people's editors write, such as one that ends in `= `. */
export function readEnvFile(path: string): NodeJS.Dict<string> {
  try {
    return parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new Error(`Cannot read ${path} as UTF-8: ${(error as Error).message}`, { cause: error });
  }
}
