export { anthropic } from './anthropic.wire.js';
export { captureOutput } from './captured-output.js';
export { chatCompletions, completionChunk } from './chat-completions.wire.js';
export * from './model-harness.js';
export { responses } from './responses.wire.js';
export { tracesDuring } from './trace-collector.js';
export { USAGE, WireServer } from './wire-server.js';
