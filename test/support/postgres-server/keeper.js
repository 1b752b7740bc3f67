// Runs a throwaway server for as long as its parent stays connected. It is a process of its own
// because the operating system closes that connection however Jest ends, SIGKILL included.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startCluster } from './cluster.js';

const released = new Promise((resolve) => {
  for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, resolve);
  if (!process.connected) resolve();
});
const report = (outcome) => new Promise((resolve) => process.send(outcome, resolve));

const folder = mkdtempSync(join(tmpdir(), 'nest-assistant-postgres-'));
try {
  const { url, stop } = await startCluster(process.argv[2], folder);
  await report({ url });
  await released;
  await stop();
} catch (error) {
  await report({ problem: error.message });
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  process.exit();
}
