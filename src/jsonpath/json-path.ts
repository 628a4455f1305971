import type { Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { listPaths, type PathSummary } from './list-paths.js';
import { parsePath } from './parse-path.js';
import { select } from './select.js';
import type { Step } from './steps.js';

/** A checked JSONPath. It never evaluates code. */
export class JsonPath {
  private constructor(private readonly steps: readonly Step[]) {}

  /** A path, or an error with the position of its first mistake. */
  static parse(text: string): Result<JsonPath, LakeError> {
    return parsePath(text).map((steps) => new JsonPath(steps));
  }

  /** The paths in sample records, with their types and whether each could be a key. */
  static list(records: Iterable<unknown>): PathSummary[] {
    return listPaths(records);
  }

  select(document: unknown): unknown[] {
    return select(this.steps, document);
  }
}
