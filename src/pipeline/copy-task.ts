import { okAsync } from 'neverthrow';
import type { XXHashAPI } from 'xxhash-wasm';
import { type Chunks, chunksOf, forEachChunk, TRANSFER_BYTES } from '../base/chunks.js';
import { atOnce, attempt, finishing, type Outcome } from '../base/results.js';
import { type FileSource, type SourceFile, withOpenFile } from '../ports/source.js';
import type { RawFile } from '../store/landing.js';
import { type Storage, type StoredFile, StoredFileWriter } from '../store/stored-file.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';

/** Reads files as they are, for their digests, and stores those that have a `path`. It is plain JSON. */
export interface CopyTask {
  readonly copies: readonly { readonly file: SourceFile; readonly path?: string }[];
}

export interface Copied {
  /** The size of the bytes and their XXH64, with a hyphen between them. */
  readonly digest: string;
  readonly stored?: StoredFile;
}

/** For a copy that had a path. */
export function asRawFile({ digest, stored }: Copied, name: string): RawFile {
  return { ...stored!, name, digest };
}

/** More would grow the hasher's memory, after which V8 checks every typed array in the process more slowly. */
const UPDATE_BYTES = 48 * 1024;

let loading: Promise<XXHashAPI> | undefined;

/** Digests bytes as they go by, and stores them if it has a path. */
export class Copy {
  private size = 0;

  private constructor(
    private readonly hash: ReturnType<XXHashAPI['create64']>,
    private readonly writer: StoredFileWriter | undefined,
  ) {}

  static open(storage: Storage, path: string | undefined): Outcome<Copy> {
    loading ??= import('xxhash-wasm').then((module) => module.default());
    return attempt(() => loading!).andThen((xxhash) =>
      (path === undefined
        ? okAsync(undefined)
        : StoredFileWriter.open(storage, path, { isAsGiven: true })
      ).map((writer) => new Copy(xxhash.create64(), writer)),
    );
  }

  write(bytes: Uint8Array): Outcome<void> {
    this.size += bytes.length;
    for (let at = 0; at < bytes.length; at += UPDATE_BYTES)
      this.hash.update(bytes.subarray(at, at + UPDATE_BYTES));
    return this.writer?.write(bytes) ?? okAsync();
  }

  finish(): Outcome<Copied> {
    const digest = `${this.size}-${this.hash.digest().toString(16)}`;
    return this.writer?.finish().map((stored) => ({ digest, stored })) ?? okAsync({ digest });
  }

  async abort(): Promise<void> {
    await this.writer?.abort();
  }
}

export function copyChunks(
  chunks: Chunks,
  path: string | undefined,
  pacer: Pacer,
  storage: Storage,
): Outcome<Copied> {
  return Copy.open(storage, path).andThen((copy) =>
    finishing(
      () =>
        forEachChunk(chunks, (bytes) =>
          copy.write(bytes).andThen(() => pacer.advance(pacer.bytes + bytes.length)),
        ).andThen(() => copy.finish()),
      () => copy.abort(),
    ),
  );
}

export function runCopies(
  { copies }: CopyTask,
  source: Pick<FileSource, 'open'>,
  host: Host,
): Outcome<Copied[]> {
  const pacer = new Pacer(host);
  // Small files are mostly waiting, and a large one has buffers of megabytes.
  const lanes = copies.every(({ file }) => file.size <= TRANSFER_BYTES) ? undefined : 1;
  return atOnce(
    copies,
    ({ file, path }) =>
      withOpenFile(source, file, (open) => {
        const chunks = chunksOf(
          (at, length) => open.read(at, length),
          0,
          file.size,
          TRANSFER_BYTES,
        );
        return copyChunks(chunks, path, pacer, host);
      }),
    lanes,
  ).andTee(() => pacer.report());
}
