import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvFile } from './env-file.js';

const folder = mkdtempSync(join(tmpdir(), 'env-file-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, '.env'), content);
  return { ...readEnvFile(join(folder, '.env')) };
}

test.each([
  ['CRLF and a byte order mark', '\ufeffPORT=80\r\nMODEL=\r\nHOST=één\r\n'],
  ['a lone CR', 'PORT=80\rMODEL=\rHOST=één\r'],
  ['blanks around lines', 'PORT=80\t\n  \n# None.\nMODEL= \n\tHOST=één  '],
  ['a stray line and tabs', 'Settings\nexport  PORT=\t80\nMODEL=\nHOST=één'],
  ['quotes and export', `export PORT="80"\nMODEL=''\nexport HOST='één' # Mine.\n`],
])('a file with %s is read', (_name, content) => {
  expect(read(content)).toEqual({ PORT: '80', MODEL: '', HOST: 'één' });
});

test('a file in UTF-16 is refused by name', () => {
  expect(() => read(Buffer.from('\ufeffPORT=80', 'utf16le'))).toThrow(/\.env as UTF-8/);
});
