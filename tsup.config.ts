import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'tsup';
import ts from 'typescript';

const ENTRIES = {
  index: 'src/index.ts',
  node: 'src/adapters/node/index.ts',
  oxigraph: 'src/adapters/oxigraph/index.ts',
  sparql: 'src/adapters/sparql/index.ts',
  postgres: 'src/adapters/postgres/index.ts',
  sqlite: 'src/adapters/sqlite/index.ts',
  duckdb: 'src/adapters/duckdb/index.ts',
  parquet: 'src/adapters/parquet/index.ts',
  s3: 'src/adapters/s3/index.ts',
  azure: 'src/adapters/azure/index.ts',
  bullmq: 'src/adapters/bullmq/index.ts',
  testing: 'src/testing/index.ts',
};

// Only what is used of these is built in, since loading them whole would slow every start by a third.
const BUILT_IN = ['n3', 'valibot', 'fflate'];
// Each thread would otherwise look for these, and load them file by file.
const BUILT_INTO_WORKER = [...BUILT_IN, 'fastest-levenshtein', 'neverthrow', 'workerpool'];

async function copyLicences() {
  const texts = BUILT_INTO_WORKER.map((name) => {
    const file = readdirSync(`node_modules/${name}`).find((one) => one.startsWith('LICENSE'));
    return `# ${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES.md', texts.join('\n'));
}

/** Files that the same entries reach share a chunk. With each entry reaching the root, the core is one file, which loads sooner than twenty. */
function sharedImport(path) {
  const isEntry = Object.values(ENTRIES).some((entry) => resolve(entry) === path);
  return isEntry ? `\nimport ${JSON.stringify(resolve(ENTRIES.index))};` : '';
}

/**
 * A bundler keeps every constant that a call has made, and all that it refers to. Ours have no side effects, and
 * saying so lets an app that imports one module leave out the rest. A file for each module would do too, but slows every start.
 */
const pureConstants = {
  name: 'pure-constants',
  setup(build) {
    build.onLoad({ filter: /[\\/]src[\\/].*\.ts$/ }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      const values = ts
        .createSourceFile(path, contents, ts.ScriptTarget.Latest)
        .statements.filter(ts.isVariableStatement)
        .flatMap(({ declarationList }) => declarationList.declarations)
        .flatMap(({ initializer }) => initializer ?? [])
        .filter(
          (value) =>
            !ts.isFunctionLike(value) && /[(.$[]/.test(contents.slice(value.pos, value.end)),
        );
      for (const { pos, end } of values.reverse())
        contents = `${contents.slice(0, pos)} /* @__PURE__ */ (() => (${contents.slice(pos, end)}))()${contents.slice(end)}`;
      return { contents: contents + sharedImport(path), loader: 'ts' };
    });
  },
};

export default defineConfig([
  {
    entry: { ...ENTRIES, n3: 'src/rdf/n3.ts', fflate: 'src/base/fflate.ts' },
    // Node loads it under `require` too, so there is one copy of every class.
    format: ['esm'],
    dts: { entry: ENTRIES },
    noExternal: BUILT_IN,
    // N3's ES modules can be cut down, and its CommonJS cannot. fflate's build for Node loads threads.
    esbuildOptions: (options) =>
      void Object.assign(options, {
        mainFields: ['module', 'main'],
        alias: { fflate: 'fflate/browser' },
      }),
    esbuildPlugins: [pureConstants],
    onSuccess: copyLicences,
    clean: ['!worker.cjs'],
  },
  {
    // One CommonJS file, because a thread loads that fastest.
    entry: { worker: 'src/adapters/node/worker.ts' },
    format: ['cjs'],
    noExternal: BUILT_INTO_WORKER,
  },
]);
