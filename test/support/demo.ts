import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createHostDatabase } from './postgres.js';
import { startServerProcess } from './server-process.js';

const MAIN = fileURLToPath(new URL('../../dist/apps/demo/src/main.js', import.meta.url));

/**
 * The built demo as a process of its own, with the stand-in model. It runs on the embedded database
 * unless `env` has a `DATABASE_URL`. `files` is its working directory, where it keeps its data.
 * It has no sample data unless `env` turns `SAMPLE_DATA` on.
 */
export async function startDemo(
  env = {},
  files = mkdtempSync(join(tmpdir(), 'nest-assistant-demo-')),
) {
  const server = await startServerProcess([MAIN], { PORT: '0', SAMPLE_DATA: 'off', ...env }, files);
  const request = async (method, path, token?, body?) => {
    const headers = {
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await fetch(`${server.origin}/api/demo/${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json().catch(() => undefined)) as any };
  };
  return {
    ...server,
    files,
    request,
    login: async (user): Promise<string> =>
      (await request('POST', 'login', undefined, { user })).body.token,
    async close() {
      await server.kill();
      rmSync(files, { recursive: true, force: true });
    },
  };
}

/** For a test in which the database does not matter: the embedded one takes seconds to start. */
export async function startDemoOnPostgres(env = {}) {
  const database = await createHostDatabase();
  const demo = await startDemo({ DATABASE_URL: database.url, ...env });
  return { ...demo, close: () => demo.close().finally(() => database.drop()) };
}
