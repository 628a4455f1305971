import { errAsync, okAsync } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import { atOnce, finishing, type Outcome } from '../base/results.js';
import type { FileStore } from '../ports/file-store.js';
import type { FileSource } from '../ports/source.js';
import { decodeDocument, encodeDocument } from '../store/documents.js';
import { mapFiles, pathsListedIn } from '../store/listed-files.js';
import type { Ending } from '../work/host.js';
import { type AnyTask, runTask } from './run-task.js';
import type { Outputs, TaskHost } from './task.js';

// On a cluster a task may run twice, even at once, and a worker may die or come back late. So each
// attempt writes only under a folder of its own, and the coordinator copies the files of one into place.

const TASK = 'task.json';
const REPORT = 'report.json';

function writeScratch(files: FileStore, path: string, content: object): Outcome<void> {
  return files.openWriter(path, { isScratch: true }).andThen((writer) =>
    finishing(
      () => writer.write(encodeDocument(content)).andThen(() => writer.finish()),
      () => writer.abort(),
    ),
  );
}

function readScratch<T>(files: FileStore, path: string): Outcome<T> {
  return files.read(path).andThen((bytes) => decodeDocument(path, bytes)) as Outcome<T>;
}

function outputsUnder(root: string, { parts, rows, spill }: Outputs): Outputs {
  return {
    parts: parts && { ...parts, directory: root + parts.directory },
    rows: rows && { ...rows, stem: root + rows.stem },
    spill: spill && { ...spill, path: root + spill.path },
  };
}

function writingUnder(root: string, task: AnyTask): AnyTask {
  if ('copies' in task)
    return { copies: task.copies.map(({ file, path }) => ({ file, path: path && root + path })) };
  if ('partitioning' in task) return { ...task, rows: outputsUnder(root, task).rows! };
  if ('rules' in task) {
    const { parts, rows } = outputsUnder(root, task);
    return { ...task, parts: parts!, rows: rows! };
  }
  const { work } = task;
  return work.kind === 'write'
    ? { ...task, work: { ...work, outputs: outputsUnder(root, work.outputs) } }
    : task;
}

/** Leaves a task in a folder of its own, so that a queue need carry nothing but that name. */
export function postTask(files: FileStore, folder: string, task: object): Outcome<void> {
  return writeScratch(files, `${folder}/${TASK}`, task);
}

/** Runs the task in a folder, and gives the name of the attempt. An error means that another attempt may do better. */
export function runAttempt(
  folder: string,
  source: Pick<FileSource, 'open'>,
  host: TaskHost,
  isLast: boolean,
): Outcome<string> {
  const attempt = crypto.getRandomValues(new Uint8Array(4)).toHex();
  const root = `${folder}/${attempt}`;
  const keep = (report: Ending<unknown>): Outcome<void> =>
    !isLast && 'failure' in report && report.failure.code === 'io' && report.failure.retryable
      ? errAsync(LakeError.fromJSON(report.failure))
      : writeScratch(host.files, `${root}/${REPORT}`, report);
  return finishing(
    () =>
      readScratch<AnyTask>(host.files, `${folder}/${TASK}`)
        .map((task) => runTask(writingUnder(`${root}/`, task), source, host))
        .andThrough(() => host.interrupt?.check() ?? okAsync())
        .andThen(keep),
    (outcome) => outcome.isErr() && host.files.remove(root),
  ).map(() => attempt);
}

/** Copies an attempt's files to where the task asked for them, and gives its report. Spills are read where they are. */
export function adoptAttempt(files: FileStore, folder: string, attempt: string): Outcome<unknown> {
  const root = `${folder}/${attempt}/`;
  const placeOf = (path: string): string =>
    path.startsWith(root) ? path.slice(root.length) : path;
  return readScratch<object>(files, root + REPORT).andThen((report) =>
    atOnce(
      [...pathsListedIn(report)].filter((path) => path.startsWith(root)),
      (path) => files.copy(path, placeOf(path)),
    ).map(() => mapFiles(report, (file) => ({ ...file, path: placeOf(file.path) }))),
  );
}
