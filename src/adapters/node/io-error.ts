import { ResultAsync } from 'neverthrow';
import { LakeError, messageOf } from '../../base/errors.js';
import type { Outcome } from '../../base/results.js';

/** Faults that pass without anyone acting. */
const PASSING = ['EAGAIN', 'EBUSY', 'EINTR', 'EMFILE', 'ENFILE', 'ESTALE', 'ETIMEDOUT'];

function systemCode(cause: unknown): string | undefined {
  return (cause as NodeJS.ErrnoException | undefined)?.code;
}

/** Runs file-system calls, and gives their failure as an error about `file`. */
export function io<T>(file: string, work: () => Promise<T>): Outcome<T> {
  return ResultAsync.fromPromise(work(), (cause) => {
    const code = systemCode(cause) ?? '';
    const details = { location: { file }, cause };
    if (code === 'ENOENT') return new LakeError('not-found', 'There is no such file.', details);
    if (code === 'EEXIST' && (cause as NodeJS.ErrnoException).syscall !== 'mkdir') {
      return new LakeError('already-exists', 'The file exists.', details);
    }
    return new LakeError('io', messageOf(cause), { ...details, retryable: PASSING.includes(code) });
  });
}
