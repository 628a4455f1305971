/** Input past these is refused at once. docs/errors.md states them for users. */
export const MAX_RECORD_BYTES = 32 * 1024 * 1024;
export const MAX_BLOCK_BYTES = 128 * 1024 * 1024;
export const MAX_COLUMNS = 20_000;
export const MAX_NESTING = 200;
export const MAX_DECIMAL_PRECISION = 1000;
