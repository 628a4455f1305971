import * as fc from 'fast-check';

// SEED, and RUNS as a multiplier, widen the search on demand. By default every run tries the same cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 2027) });
