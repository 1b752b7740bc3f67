export { embeddedStorage, type EmbeddedStorage } from './embedded-storage.js';
