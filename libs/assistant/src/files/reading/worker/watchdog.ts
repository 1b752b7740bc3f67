// A thread of the reading process. It can end that process while a reader keeps the main thread busy.
import { MAX_MEMORY_BYTES } from '../limits.js';

const host = process.ppid;

setInterval(() => {
  const isOrphan = process.ppid !== host;
  if (isOrphan || process.memoryUsage.rss() > MAX_MEMORY_BYTES)
    process.kill(process.pid, 'SIGKILL');
}, 10);
