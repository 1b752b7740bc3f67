// What people and tools put in a conversation besides words, and the reading of files.
export { FileStore, type FileStoreContext } from './file-store.js';
export { FilesModule } from './files.module.js';
export { MessageFiles } from './message-files.service.js';
export { type FileContent, FileReader } from './reading/file-reader.service.js';
export type { StoredFile } from './store/tables.js';
export { StoredFiles } from './stored-files.service.js';
export { Uploads } from './uploads.service.js';
