import type { Result } from 'neverthrow';
import * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import { fail, type LakeError } from '../base/errors.js';
import { checkOptions, optionsOf } from '../base/options.js';
import { iriSafe } from './iri.js';
import { absoluteIri } from './mapping-options.js';

export interface LoadStatementOptions {
  readonly graph: string;
  /** Which of AnzoGraph's servers read the files. */
  readonly with?: 'global' | 'leader' | 'compute';
}

const loadOptions = optionsOf<LoadStatementOptions>({
  graph: absoluteIri,
  with: v.optional(v.picklist(['global', 'leader', 'compute'])),
});

/** The statement with which a database loads a snapshot's folder itself. */
export function loadStatement(
  snapshot: { readonly loadPath: string; readonly kind?: string },
  options: LoadStatementOptions,
): Result<string, LakeError> {
  return checkKind(snapshot, 'loadPath', 'a snapshot').andThen(({ loadPath, kind }) => {
    if (kind === 'change')
      return fail('invalid-options', 'This run holds only a change. Pass a snapshot.');
    const path = loadPath
      .replace(/^file:\/\//, '')
      .replaceAll('\\', '/')
      .replace(/[^/:@=+,]+/g, iriSafe);
    return checkOptions(loadOptions, options).map(
      ({ graph, with: servers }) =>
        `LOAD ${servers ? `WITH '${servers}' ` : ''}<dir:${path}> INTO GRAPH <${graph}>`,
    );
  });
}
