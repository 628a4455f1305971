import { err, type Err, ok, type Result } from 'neverthrow';

/** Stable names for what went wrong. docs/errors.md gives the fix for each. */
export type ErrorCode =
  | 'invalid-options'
  | 'invalid-schema'
  | 'name-collision'
  | 'invalid-path'
  | 'invalid-mapping'
  | 'invalid-definition'
  | 'invalid-name'
  | 'no-input'
  | 'nothing-to-infer'
  | 'invalid-source'
  | 'source-failed'
  | 'source-changed'
  | 'invalid-encoding'
  | 'malformed-input'
  | 'bad-header'
  | 'bad-row'
  | 'too-many-bad-rows'
  | 'outgrown-schema'
  | 'invalid-term'
  | 'record-too-large'
  | 'limit-exceeded'
  | 'missing-columns'
  | 'shrink-refused'
  | 'definition-changed'
  | 'schema-changed'
  | 'no-rows'
  | 'no-graph'
  | 'not-owner'
  | 'table-mismatch'
  | 'database-failed'
  | 'invalid-cron-graph'
  | 'missing-property'
  | 'repeated-property'
  | 'conflicting-properties'
  | 'unknown-property'
  | 'invalid-property'
  | 'invalid-statement'
  | 'not-allowed'
  | 'job-failed'
  | 'timed-out'
  | 'scheduler-aborted'
  | 'conflict'
  | 'cancelled'
  | 'not-found'
  | 'already-exists'
  | 'io'
  | 'unsafe-store'
  | 'corrupt'
  | 'newer-format'
  | 'missing-peer'
  | 'worker-failed'
  | 'unexpected';

export interface ErrorLocation {
  readonly job?: string;
  readonly file?: string;
  /** The line, from 1, on which the record starts. */
  readonly line?: number;
  /** The position, from 1, of a record in input that has no lines. */
  readonly record?: number;
  /** The unique key, as a JSON list, of a record that has left its file behind. */
  readonly key?: string;
  readonly column?: string;
  readonly value?: string;
}

export interface ErrorDetails {
  readonly location?: ErrorLocation;
  readonly retryable?: boolean;
  readonly cause?: unknown;
  readonly mistakes?: readonly LakeError[];
}

/** The form in which an error crosses a thread or a process. */
export interface ErrorJson {
  readonly code: ErrorCode;
  readonly reason: string;
  readonly message: string;
  readonly location: ErrorLocation;
  readonly retryable: boolean;
  readonly cause?: string;
}

const LONGEST_SHOWN_VALUE = 120;

export function shorten(text: string): string {
  return text.length > LONGEST_SHOWN_VALUE ? `${text.slice(0, LONGEST_SHOWN_VALUE)}…` : text;
}

export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

export function quoteAll(texts: readonly string[]): string {
  const shown = texts.slice(0, 20).map(quote).join(', ');
  return texts.length > 20 ? `${shown} and ${texts.length - 20} more` : shown;
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

function describePlace({ job, file, line, record, key, column, value }: ErrorLocation): string {
  return [
    job !== undefined && `job ${quote(String(job))}`,
    file,
    line !== undefined && `line ${line}`,
    record !== undefined && `record ${record}`,
    key !== undefined && `key ${shorten(key)}`,
    column !== undefined && `column ${quote(column)}`,
    value !== undefined && `value ${quote(value)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The error of every Result in this library. It is returned, never thrown. */
export class LakeError extends Error {
  override readonly name = 'LakeError';
  readonly location: ErrorLocation;
  /** Whether the same call may succeed if it is made again. */
  readonly retryable: boolean;
  /** Each mistake, when a schema, mapping or definition has several. */
  readonly mistakes: readonly LakeError[];

  constructor(
    readonly code: ErrorCode,
    /** The message without the place. */
    readonly reason: string,
    { location = {}, retryable = false, cause, mistakes = [] }: ErrorDetails = {},
  ) {
    const place = describePlace(location);
    super(place ? `${place}: ${reason}` : reason, cause === undefined ? undefined : { cause });
    this.location = Object.fromEntries(
      Object.entries(location).filter(([, part]) => part !== undefined),
    );
    this.retryable = retryable;
    this.mistakes = mistakes;
  }

  /** The same error, with more known about where it happened. */
  at(location: ErrorLocation): LakeError {
    return amended(this, { location: { ...this.location, ...location } });
  }

  toJSON(): ErrorJson {
    const { code, reason, message, location, retryable } = this;
    const cause = this.cause === undefined ? undefined : messageOf(this.cause);
    return { code, reason, message, location, retryable, cause };
  }

  static fromJSON({ code, reason, location, retryable, cause }: ErrorJson): LakeError {
    return new LakeError(code, reason, { location, retryable, cause });
  }
}

/** The same error but for `changes`. A spread alone would lose its cause. */
export function amended(
  error: LakeError,
  changes: ErrorDetails & Partial<Pick<LakeError, 'code' | 'reason'>>,
): LakeError {
  const { code, reason, ...details } = { ...error, cause: error.cause, ...changes };
  return new LakeError(code, reason, details);
}

export function fail(
  code: ErrorCode,
  reason: string,
  details?: ErrorDetails,
): Err<never, LakeError> {
  return err(new LakeError(code, reason, details));
}

export function sourceFailed(cause: unknown): LakeError {
  return new LakeError('source-failed', `The source failed: ${messageOf(cause)}`, { cause });
}

export function sourceChanged(file: string): LakeError {
  const reason = 'The file changed while it was being read. Run again once it is complete.';
  return new LakeError('source-changed', reason, { location: { file }, retryable: true });
}

/** One error for a list of mistakes. It has their code if they share one. */
export function combineMistakes(found: readonly LakeError[], mixedCode: ErrorCode): LakeError {
  const mistakes = found.flatMap((error) => (error.mistakes.length > 0 ? error.mistakes : [error]));
  const first = mistakes[0]!;
  const code = mistakes.every((mistake) => mistake.code === first.code) ? first.code : mixedCode;
  if (mistakes.length === 1) return amended(first, { mistakes });
  const list = mistakes.map((mistake) => `\n- ${mistake.message}`).join('');
  return new LakeError(code, `There are ${mistakes.length} mistakes:${list}`, { mistakes });
}

export function okUnlessMistaken<T>(
  value: T,
  mistakes: readonly LakeError[],
  mixedCode: ErrorCode,
): Result<T, LakeError> {
  return mistakes.length === 0 ? ok(value) : err(combineMistakes(mistakes, mixedCode));
}
