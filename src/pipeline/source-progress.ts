import { ok, Result } from 'neverthrow';
import { fail, LakeError, messageOf } from '../base/errors.js';
import { fromSaved, type Saved, toSaved } from '../dedupe/plain-values.js';
import { standardSpellingWith } from '../model/values/spelling.js';
import type { ScalarType } from '../model/values/value-type.js';
import type { Source } from '../ports/source.js';
import type { Manifest } from '../store/manifest.js';
import { convertText } from '../table/convert-text.js';
import type { ConversionPlan } from './conversion.js';
import { type CursorOptions, greatestOf, resumePoint } from './cursor.js';
import { planOf, stateOf } from './state.js';

export interface SourceContext {
  /** Where the last run stopped, less any look-back. Undefined if the source has to start from its beginning. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- The host knows what it has stored.
  readonly cursor: any;
  /** Stores any value with the run's data, as the next run's `cursor`. The last call counts. */
  readonly setCursor: (cursor: unknown) => void;
  /** The run's own. */
  readonly signal: AbortSignal | undefined;
}

/** Makes a source once the run knows where to resume. */
export type SourceFunction = (context: SourceContext) => Source | PromiseLike<Source>;

/** A manifest's `cursor`: the greatest value of a field, or else what the source set. */
type StoredCursor = { readonly path: string; readonly text: string } | { readonly value: Saved };

function typeOf({ output, cursorColumn }: ConversionPlan): ScalarType {
  return output.table.columns[cursorColumn!]!.type as ScalarType;
}

const saved = Result.fromThrowable(
  (value: unknown): StoredCursor => ({ value: toSaved(value) }),
  (cause) =>
    new LakeError(
      'invalid-options',
      `What setCursor was given cannot be stored. ${messageOf(cause)}`,
    ),
);

/** Carries a source's cursor from the last commit to the next. */
export class SourceProgress {
  private set: { value: unknown } | undefined;
  private readonly stored: StoredCursor | undefined;
  /** The field's greatest value so far, unless the definition now names another. */
  private readonly greatest: { type: ScalarType; text: string } | undefined;

  constructor(
    private readonly options: CursorOptions | undefined,
    previous: Manifest | undefined,
  ) {
    const stored = (this.stored = previous?.cursor as StoredCursor | undefined);
    if (stored && 'text' in stored && stored.path === options?.path) {
      const type = typeOf(planOf(stateOf(previous)!));
      this.greatest = { type, text: stored.text };
    }
  }

  contextOf(signal: AbortSignal | undefined): SourceContext {
    const { options, stored, greatest } = this;
    const cursor = options
      ? greatest && resumePoint(greatest.type, greatest.text, options)
      : stored && 'value' in stored
        ? fromSaved(stored.value)
        : undefined;
    return { cursor, setCursor: (value) => void (this.set = { value }), signal };
  }

  /** What to commit, given the greatest values that the run's tasks saw, and any cursor that a rebuild takes over. */
  next(
    plan: ConversionPlan,
    seen: readonly string[],
    restored?: unknown,
  ): Result<StoredCursor | undefined, LakeError> {
    const { options, set, greatest } = this;
    if (options === undefined) {
      const stored = this.stored ?? (restored as StoredCursor | undefined);
      if (set === undefined) return ok(stored && 'value' in stored ? stored : undefined);
      return set.value === undefined ? ok(undefined) : saved(set.value);
    }
    if (set)
      return fail(
        'invalid-definition',
        'The definition has a cursor, so the source cannot set one.',
      );
    const type = typeOf(plan);
    const before =
      greatest &&
      convertText(
        greatest.text,
        greatest.type,
        type,
        standardSpellingWith(plan.output.shape.spelling),
      );
    const text = greatestOf(type, typeof before === 'string' ? [before, ...seen] : seen);
    return ok(text === undefined ? undefined : { path: options.path, text });
  }
}
