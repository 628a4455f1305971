import { ok, type Result } from 'neverthrow';
import type { XXHashAPI } from 'xxhash-wasm';
import type { LakeError } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import type { FileSource, OpenFile, SourceFile } from '../ports/source.js';
import type { Interrupt } from '../work/interrupt.js';

const READ_BYTES = 1024 * 1024;
/** More would grow the hasher's memory, after which V8 checks every typed array in the process more slowly. */
const UPDATE_BYTES = 48 * 1024;

async function hashOf(
  xxhash: XXHashAPI,
  open: OpenFile,
  size: number,
  interrupt: Interrupt,
): Promise<Result<string, LakeError>> {
  const hash = xxhash.create64();
  for (let position = 0, length = -1; position < size && length !== 0; position += length) {
    const read = await open.read(position, Math.min(READ_BYTES, size - position));
    const checked = read.andThrough(() => interrupt.check());
    if (checked.isErr()) return checked.map(() => '');
    length = checked.value.length;
    for (let at = 0; at < length; at += UPDATE_BYTES)
      hash.update(checked.value.subarray(at, at + UPDATE_BYTES));
  }
  return ok(`${size}-${hash.digest().toString(16)}`);
}

/** Gives the size of a file and the XXH64 of its bytes, with a hyphen between them. */
export function digester(
  source: FileSource,
  interrupt: Interrupt,
): (file: SourceFile) => Outcome<string> {
  let loading: Promise<XXHashAPI> | undefined;
  return (file) =>
    source.open(file).andThen((open) =>
      contained(async () => {
        loading ??= import('xxhash-wasm').then((module) => module.default());
        const digest = await contained(async () =>
          hashOf(await loading!, open, file.size, interrupt),
        );
        return open.close().andThen(() => digest);
      }),
    );
}
