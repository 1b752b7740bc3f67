// The demo runs in this very process, so a signal that npm passes on reaches the server. For the
// same reason package.json starts it with `exec`, since Debian's shell would otherwise stay in
// between and swallow SIGTERM. The part after `||` is for Windows, which has no `exec`.
import './ready.js';

await import('../dist/apps/demo/src/main.js');
