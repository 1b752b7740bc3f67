export { FileStore, type FileStoreContext } from './file-store.js';
