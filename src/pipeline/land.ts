import { ok, type Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { finishing, type Outcome } from '../base/results.js';
import { firstMillisOf } from '../model/values/period.js';
import type { SourceFile } from '../ports/source.js';
import { dateAt, type DateFolders, type RawName, rawPath } from '../raw/raw-path.js';
import { isRawSource, sourceFilesOf } from '../raw/raw-source.js';
import { LANDING_RECORD, type RawFile } from '../store/landing.js';
import { timeOfId } from '../store/layout.js';
import type { OpenRun } from '../store/open-run.js';
import { copyFiles } from './copy-files.js';
import { asRawFile, Copy } from './copy-task.js';
import type { StoredDefinition } from './definition.js';
import type { Call } from './execute.js';
import { ObjectLanding } from './land-objects.js';
import { checkReadable, landStream } from './land-stream.js';
import type { FilesInput, Input, StreamInput } from './open-source.js';
import { checkedFiles, fromStore, isOfThisStore, type Landed, landedBefore } from './reread-raw.js';
import type { RunOptions } from './run-options.js';
import { awaitItem, isPartOfFile, StreamBytes } from './stream-bytes.js';

export interface RawOptions extends Omit<RawName, 'entity'> {
  /** Adds a folder for the hour. */
  readonly hourly?: boolean;
  readonly folders?: DateFolders;
}

export interface Arriving<T> {
  readonly run: OpenRun;
  readonly call: Call;
  readonly definition: StoredDefinition;
  readonly options: RunOptions;
  /** `digests` has, by name, those of the source's files that have been read whole. */
  read(input: Input, digests?: ReadonlyMap<string, string>): Outcome<T>;
}

const OBJECTS_FILE = 'records.json';
/** Stands in a landing that has no other file. */
const EMPTY_FILE = '_empty';
const LONGEST_NAME = 60;

/** Each file's own name, unless a file system would refuse it or take it for another. */
function namesFor(files: readonly SourceFile[]): string[] {
  const taken = new Set([LANDING_RECORD]);
  return files.map(({ name }, index) => {
    const letters = [...name.replace(/^.*[\\/]/s, '')].slice(-LONGEST_NAME);
    let safe = letters
      .map((letter) => (letter.isWellFormed() ? letter : '_'))
      .join('')
      .replace(/[:*?"<>|\p{Cc}]|[. ]$|^$/gu, '_');
    while (taken.has(safe.normalize().toLowerCase())) safe = `${index + 1}-${safe}`;
    taken.add(safe.normalize().toLowerCase());
    return safe;
  });
}

/** An archive is landed once, for all the entries that are read of it. */
function landFiles(input: FilesInput, call: Call, directory: string): Outcome<RawFile[]> {
  return input.list().andThen((listed) => {
    const wholes = new Map<unknown, { file: SourceFile; entries: SourceFile[] }>();
    for (const one of listed) {
      const key = one.archive ? one.address : one;
      const file = { ...one, ...one.archive, entry: undefined, archive: undefined };
      const whole = wholes.getOrInsert(key, { file: one.archive ? file : one, entries: [] });
      if (one.archive) whole.entries.push(one);
    }
    const all = [...wholes.values()];
    const names = namesFor(all.map(({ file }) => file));
    const copies = all.map(({ file }, index) => ({ file, path: `${directory}/${names[index]}` }));
    return copyFiles(call, input.source, copies).map((copied) =>
      copied.map((copy, index): RawFile => {
        const { file, entries } = all[index]!;
        const inside = entries.map(({ name, size, entry }) => ({ name, size, entry }));
        return { ...asRawFile(copy, file.name), entries: inside.length > 0 ? inside : undefined };
      }),
    );
  });
}

function folderOf(
  run: OpenRun,
  raw: RawOptions,
  { rawDate }: RunOptions,
): Result<string, LakeError> {
  const { hourly, ...named } = raw;
  return (rawDate === undefined ? ok(timeOfId(run.id)) : firstMillisOf(rawDate)).andThen((time) => {
    const { hour, ...date } = dateAt(time);
    return rawPath({
      ...named,
      ...date,
      hour: hourly ? hour : undefined,
      entity: run.name.entity,
      run: run.id,
    });
  });
}

function readObjects<T>(
  input: StreamInput,
  arriving: Arriving<T>,
  directory: string,
): Outcome<[T, RawFile[]]> {
  const { call, definition } = arriving;
  return checkReadable(definition, true)
    .asyncAndThen(() => Copy.open(call.ports, `${directory}/${OBJECTS_FILE}`))
    .map((copy) => new ObjectLanding(input, definition, copy))
    .andThen((landing) =>
      finishing(
        () =>
          arriving
            .read(landing.input)
            .orElse((error) => landing.explain(error))
            .andThen((read) =>
              landing
                .finish()
                .map((copy): [T, RawFile[]] => [read, [asRawFile(copy, OBJECTS_FILE)]]),
            ),
        () => landing.abort(),
      ),
    );
}

/** Bytes are landed first, and the run then reads that copy, as a rebuild will. */
function landIn<T>(
  input: Input,
  arriving: Arriving<T>,
  directory: string,
): Outcome<[T, RawFile[]]> {
  const { call, definition } = arriving;
  const readCopy = (files: RawFile[]): Outcome<[T, RawFile[]]> =>
    arriving
      .read(
        fromStore(
          call,
          files.flatMap((file) => sourceFilesOf(file, file.name)),
        ),
        new Map(files.map(({ name, digest }) => [name, digest])),
      )
      .map((read) => [read, files]);
  if (input.kind === 'files') return landFiles(input, call, directory).andThen(readCopy);
  return awaitItem(input.begin(true), call.interrupt).andThen(({ done, value }) => {
    if (done)
      return call.ports.files
        .create(`${directory}/${EMPTY_FILE}`, new Uint8Array())
        .andThen(() => readCopy([]));
    if (!isPartOfFile(value)) return readObjects(input, arriving, directory);
    const bytes = new StreamBytes(input.begin(false), typeof value === 'string', call.interrupt);
    return landStream(bytes, input.size, call, definition, directory).andThen((file) =>
      readCopy([file]),
    );
  });
}

/** Has the input read, and lands it in Raw if the definition says so and it is not from there. */
export function landAndRead<T>(input: Input, arriving: Arriving<T>): Outcome<[T, Landed?]> {
  const { run, call, definition, options } = arriving;
  function landing(): Outcome<[T, Landed?]> {
    if (definition.raw === undefined) return arriving.read(input).map((read) => [read]);
    return folderOf(run, definition.raw, options).asyncAndThen((directory) => {
      run.alsoOwns(directory);
      return landIn(input, arriving, directory).map(([read, files]): [T, Landed] => [
        read,
        { files, directories: [directory], isOwn: true },
      ]);
    });
  }
  if (input.kind !== 'files' || !isRawSource(input.source)) return landing();
  const { source } = input;
  return checkedFiles(input, source, call).andThen((files) => {
    if (!isOfThisStore(source, call)) return landing();
    const digests = new Map(
      files.flatMap(({ name, version, entry }) => (entry ? [] : [[name, version]])),
    );
    return arriving
      .read(fromStore(call, files), digests)
      .andThen((read) =>
        source.find().map((found): [T, Landed] => [read, landedBefore(files, found)]),
      );
  });
}
