import { LakeError } from '../../base/errors.js';
import { attempt, type Outcome } from '../../base/results.js';

function missing(name: string, cause: unknown): never {
  throw new LakeError(
    'missing-peer',
    `Parquet needs the package ${name}. Run: npm install ${name}`,
    { cause },
  );
}

// A bundler takes an import with its own `catch` for an optional one.

export function loadReader(): Outcome<typeof import('hyparquet')> {
  return attempt(() => import('hyparquet').catch((cause) => missing('hyparquet', cause)));
}

export function loadWriter(): Outcome<typeof import('hyparquet-writer')> {
  return attempt(() =>
    import('hyparquet-writer').catch((cause) => missing('hyparquet-writer', cause)),
  );
}
