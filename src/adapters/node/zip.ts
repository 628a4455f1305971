import { crc32 } from 'node:zlib';
import { ok, ResultAsync } from 'neverthrow';
import type { Entry, ZipFile } from 'yauzl';
import { concatBytes } from '../../base/bytes.js';
import { fail, LakeError, messageOf, quote, quoteAll } from '../../base/errors.js';
import type { Outcome } from '../../base/results.js';
import type { OpenFile, SourceFile } from '../../ports/source.js';

/** Folders, and what macOS and others add to an archive unasked. */
const NO_DATA = /\/$|(?:^|\/)(?:\.|__MACOSX\/)/;

function unzipping<T>(file: string, work: () => Promise<T>): Outcome<T> {
  return ResultAsync.fromPromise(
    work(),
    (cause) =>
      new LakeError('malformed-input', `The zip cannot be read: ${messageOf(cause)}`, {
        location: { file },
        cause,
      }),
  );
}

/** Opens the archive for `work` alone. A stream that it opens keeps the file open until its end. */
async function withEntries<T>(
  address: string,
  work: (entries: Entry[], zip: ZipFile) => Promise<T> | T,
): Promise<T> {
  const { default: yauzl } = await import('yauzl');
  const zip = await yauzl.openPromise(address, { autoClose: false });
  try {
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry())
      if (!NO_DATA.test(entry.fileName)) entries.push(entry);
    return await work(entries, zip);
  } finally {
    zip.close();
  }
}

export function listZipEntries(
  archive: SourceFile,
  pattern: string | undefined,
): Outcome<SourceFile[]> {
  const location = { file: archive.name };
  return unzipping(archive.name, () =>
    Promise.all([withEntries(archive.address, (entries) => entries), import('picomatch')]),
  ).andThen(([entries, { default: picomatch }]) => {
    const names = entries.map(({ fileName }) => fileName);
    if (new Set(names).size < names.length)
      return fail('malformed-input', 'The zip has two files of one name.', { location });
    if (pattern === undefined && names.length > 1) {
      return fail(
        'invalid-source',
        `The zip holds ${quoteAll(names)}. Choose among them with readFiles(path, { entries }).`,
        { location },
      );
    }
    const matches = picomatch(pattern ?? '**', { basename: !pattern?.includes('/') });
    const chosen = entries.filter(({ fileName }) => fileName === pattern || matches(fileName));
    if (chosen.length === 0)
      return fail(
        'no-input',
        `Nothing in the zip matches ${quote(pattern ?? '*')}. It holds ${quoteAll(names) || 'no files'}.`,
        { location },
      );
    return ok(
      chosen.map(({ fileName, uncompressedSize }) => ({
        ...archive,
        name: `${archive.name}/${fileName}`,
        entry: fileName,
        size: uncompressedSize,
      })),
    );
  });
}

/** Reads an entry from its start to its end, and checks its CRC, which yauzl leaves to its caller. */
export function openZipEntry(
  { name, address, entry: entryName, size }: SourceFile,
  archive: OpenFile,
): Outcome<OpenFile> {
  const opening = unzipping(name, () =>
    withEntries(address, async (entries, zip) => {
      const entry = entries.find(({ fileName }) => fileName === entryName)!;
      const stream = await zip.openReadStreamPromise(entry);
      // An error is met by the next read. Without a listener until then, it would end the process.
      return { stream: stream.on('error', () => {}), expected: entry.crc32 };
    }),
  );
  return opening
    .orElse((error) => archive.close().andThen(() => fail(error.code, error.reason, error)))
    .map(({ stream, expected }) => {
      const pieces = stream[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
      let checksum = 0;

      async function read(position: number, length: number): Promise<Uint8Array> {
        const gathered: Uint8Array[] = [];
        let count = 0;
        for (
          let piece;
          count < length && (piece = (await pieces.next()).value);
          count += piece.length
        ) {
          gathered.push(piece);
          checksum = crc32(piece, checksum);
        }
        if ((count < length || position + count >= size) && checksum !== expected)
          throw new Error('the file fails its checksum.');
        return concatBytes(gathered);
      }

      return {
        read: (position, length) => unzipping(name, () => read(position, length)),
        close: () => (stream.destroy(), archive.close()),
      };
    });
}
