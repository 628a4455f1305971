/** @module turtlelake/node */

export { LocalFileStore } from './local-file-store.js';
export { openStore, type OpenStoreOptions, type StorePlace } from './open-store.js';
export { readFiles, type ReadFilesOptions } from './read-files.js';
export { threadExecutor, type ThreadOptions } from './thread-executor.js';
export { allowedFolders, cronFile } from './scheduler-files.js';
