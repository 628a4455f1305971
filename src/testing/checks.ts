import assert from 'node:assert/strict';
import type { Outcome } from '../base/results.js';

/** One rule of a port. `check` rejects if the adapter breaks it, so it fits any test runner. */
export interface ContractCheck<Port> {
  readonly name: string;
  readonly check: (port: Port) => Promise<void>;
}

export async function succeeds<T>(call: Outcome<T>): Promise<T> {
  const result = await call;
  return result.isOk() ? result.value : assert.fail(result.error);
}

export async function codeOf(call: Outcome<unknown>): Promise<string> {
  return (await call).match(
    () => 'ok',
    (error) => error.code,
  );
}
