import { defineConfig } from 'tsup';

export default defineConfig([
  {
    entry: {
      index: 'src/index.ts',
      node: 'src/adapters/node/index.ts',
      oxigraph: 'src/adapters/oxigraph/index.ts',
      sparql: 'src/adapters/sparql/index.ts',
      postgres: 'src/adapters/postgres/index.ts',
      sqlite: 'src/adapters/sqlite/index.ts',
      duckdb: 'src/adapters/duckdb/index.ts',
      parquet: 'src/adapters/parquet/index.ts',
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
