import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';

export function readEnvFile(path: string): NodeJS.Dict<string> {
  // Node's parser joins two lines at a lone CR, and where one is only blanks or ends in `= `.
  const lines = readText(path).split(/\r\n?|\n/);
  return parseEnv(lines.map((line) => line.trim()).join('\n'));
}

function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Error(`Cannot read ${path} as UTF-8: ${(error as Error).message}`, { cause: error });
  }
}
