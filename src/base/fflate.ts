// The build gives this file a chunk of its own, so that a bundle which compresses nothing is spared fflate's tables.
export { Gunzip, Gzip, gzipSync, Inflate } from 'fflate';
