import { defineConfig } from 'tsup';

export default defineConfig([
  {
    entry: {
      index: 'src/index.ts',
      node: 'src/adapters/node/index.ts',
      testing: 'src/testing/index.ts',
    },
    format: ['esm', 'cjs'],
    dts: true,
    // Without it, each CommonJS entry gets its own copy of every class.
    splitting: true,
    // Has Rollup make the CommonJS chunks. The default converter breaks `??` around `yield`.
    treeshake: true,
    shims: true,
    clean: ['!worker.cjs'],
  },
  {
    // One CommonJS file, because a thread loads that fastest.
    entry: { worker: 'src/adapters/node/worker.ts' },
    format: ['cjs'],
  },
]);
