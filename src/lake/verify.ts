import { err, ok, okAsync } from 'neverthrow';
import { chunksOf, forEachChunk } from '../base/chunks.js';
import { combineMistakes, type LakeError } from '../base/errors.js';
import { atOnce, finishing, inTurn, type Outcome, steps } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { damaged, readSealed } from '../store/documents.js';
import { LANDING_RECORD } from '../store/landing.js';
import { CATALOG, manifestPath, RAW, SCHEDULER, sequenceOf, STORE_FILE } from '../store/layout.js';
import { Ledger } from '../store/ledger.js';
import { mapFiles } from '../store/listed-files.js';
import type { Manifest } from '../store/manifest.js';
import { openStored } from '../store/read-ahead.js';
import { readSettings } from '../store/settings.js';
import { hexChecksum, type StoredFile } from '../store/stored-file.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';

export interface VerifyReport {
  /** How many files were read and found whole. */
  readonly files: number;
  readonly bytes: number;
}

const FILES_AT_ONCE = 4;

function isSealed(path: string): boolean {
  return path.startsWith(`${RAW}/`)
    ? path.endsWith(`/${LANDING_RECORD}`)
    : path.endsWith('.json') && path !== STORE_FILE;
}

/** Reads every document of a store, and every file that one lists. */
export class Verification {
  private readonly listed = new Map<string, StoredFile>();
  private readonly problems = new Map<string, LakeError>();
  private readonly ledgers = new Set<string>();
  private readonly pacer: Pacer;
  private documents = 1;

  constructor(private readonly host: Host) {
    this.pacer = new Pacer(host);
  }

  run(): Outcome<VerifyReport> {
    return steps(this, async function* () {
      yield* this.noting(STORE_FILE, readSettings(this.host.files));
      for (const zone of [CATALOG, RAW, SCHEDULER]) yield* this.walk(zone);
      const files = [...this.listed.values()];
      yield* atOnce(files, (file) => this.noting(file.path, this.check(file)), FILES_AT_ONCE);
      return this.problems.size > 0
        ? err(combineMistakes([...this.problems.values()], 'corrupt'))
        : ok({ files: files.length + this.documents, bytes: sumOf(files, ({ bytes }) => bytes) });
    });
  }

  /** Damage is noted, so that all of it is found. Any other error ends the search. */
  private noting(file: string, checking: Outcome<unknown>): Outcome<unknown> {
    return checking.orElse((error) => {
      if (!['not-found', 'corrupt', 'newer-format'].includes(error.code)) return err(error);
      const problem = error.code === 'not-found' ? damaged(file, 'it is missing.').error : error;
      return ok(this.problems.set(file, problem.at({ file })));
    });
  }

  private walk(folder: string): Outcome<unknown> {
    return this.host.files.list(folder).andThen((entries) => {
      const pathsOf = (areFolders: boolean): string[] =>
        entries.flatMap(({ name, isFolder }) =>
          isFolder === areFolders ? `${folder}/${name}` : [],
        );
      if (folder.startsWith(CATALOG))
        this.noteGaps(
          folder,
          entries.flatMap(({ name }) => sequenceOf(name) ?? []),
        );
      return atOnce(pathsOf(false).filter(isSealed), (path) =>
        this.noting(path, this.read(path)),
      ).andThen(() =>
        inTurn(pathsOf(true), (path) => this.pacer.advance().andThen(() => this.walk(path))),
      );
    });
  }

  /** A prune takes only the oldest manifests. */
  private noteGaps(folder: string, sequences: readonly number[]): void {
    const [, model = '', entity = ''] = folder.split('/');
    sequences.forEach((sequence, index) => {
      const path = manifestPath({ model, entity }, sequence - 1);
      if (index > 0 && sequences[index - 1] !== sequence - 1)
        this.problems.set(path, damaged(path, 'it is missing.').error);
    });
  }

  private read(path: string): Outcome<unknown> {
    const enter = (json: unknown): unknown =>
      mapFiles(json, (file) => (this.listed.set(file.path, file), file));
    return readSealed<Partial<Manifest>>(this.host, path).andThen((document) => {
      this.documents++;
      // A manifest's raw files may have been pruned. Those that are kept have a record of their own.
      enter({ ...document, raw: undefined });
      const file = document.ledger?.file;
      if (file === undefined || this.ledgers.has(file.path)) return okAsync();
      this.ledgers.add(file.path);
      return this.noting(
        file.path,
        Ledger.open(this.host, { file, recent: [] }).map(({ entries }) => enter(entries)),
      );
    });
  }

  private check({ path, bytes, crc32 }: StoredFile): Outcome<void> {
    const { files, codec } = this.host;
    // One byte more shows a file that has grown.
    const open = openStored(files, path, bytes + 1);
    let [checksum, size] = [0, 0];
    const add = (chunk: Uint8Array): Outcome<void> => {
      checksum = codec.crc32(chunk, checksum);
      size += chunk.length;
      return this.pacer.advance();
    };
    return finishing(
      () =>
        forEachChunk(
          chunksOf((at, length) => open.read(at, length), 0, bytes + 1),
          add,
        ),
      () => open.close(),
    ).andThen(() =>
      size === bytes && hexChecksum(checksum) === crc32
        ? ok()
        : damaged(path, 'it fails its checksum.'),
    );
  }
}
