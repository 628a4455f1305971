import { setTimeout } from 'node:timers/promises';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { LakeError, messageOf } from '../../base/errors.js';
import { attempt, type Outcome } from '../../base/results.js';
import type { Bucket, Download, Listing, StoredObject } from './bucket.js';

// The calls of a bucket that take more than one request, and what their failures mean.

/** For the two faults that the SDKs do not try again themselves. */
const MOST_TRIES = 4;
const MILLIS_BETWEEN_TRIES = 50;

const NO_BUCKET = ['NoSuchBucket', 'ContainerNotFound'];

export function isMissing(bucket: Bucket, thrown: unknown): boolean {
  const { status, code = '' } = bucket.replyOf(thrown);
  return status === 404 && !NO_BUCKET.includes(code);
}

function explain(bucket: Bucket, key: string, cause: unknown): LakeError {
  const details = { location: { file: `${bucket.location}/${key}` }, cause };
  if (isMissing(bucket, cause))
    return new LakeError('not-found', 'There is no such file.', details);
  const { status, code } = bucket.replyOf(cause);
  const retryable =
    status === undefined ? /^E[A-Z_]+$|Timeout|REQUEST_SEND/.test(code ?? '') : isPassing(status);
  // A reply to HEAD has no body to give a reason in.
  const said = [status, code].filter((part) => part && part !== 'Unknown').join(' ');
  const detail = messageOf(cause).split('\n')[0]!.replace('UnknownError', '');
  const advice =
    status === 401 || status === 403 ? " Check the client's credentials and what they permit." : '';
  const reason = `The request failed${said && ` (${said})`}${detail ? `: ${detail}` : '.'}${advice}`;
  return new LakeError('io', reason, { ...details, retryable });
}

function isPassing(status: number): boolean {
  return [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
}

export function request<T>(bucket: Bucket, key: string, call: () => Promise<T>): Outcome<T> {
  return attempt(call, (thrown) => explain(bucket, key, thrown));
}

/** A range that starts past the end is empty. A reply that breaks off is asked for again. */
export async function download(bucket: Bucket, key: string, wanted: Download): Promise<Uint8Array> {
  const { range } = wanted;
  for (let tries = 1; ; tries++) {
    const body = await bucket.download(key, wanted).catch((thrown: unknown) => {
      if (bucket.replyOf(thrown).status !== 416) throw thrown;
      return [];
    });
    const bytes = new ByteBuffer(range && range.end - range.start);
    try {
      for await (const chunk of body) bytes.append(chunk);
    } catch (thrown) {
      if (tries < MOST_TRIES) continue;
      throw thrown;
    }
    if (range && bytes.length > range.end - range.start)
      throw new Error('The server sent more than the range that it was asked for.');
    return bytes.filled();
  }
}

/** Runs a write, and passes over its failure if it went through and only the reply was lost. */
export async function confirmed(
  bucket: Bucket,
  key: string,
  writeId: string,
  write: () => Promise<void>,
): Promise<void> {
  try {
    await write();
  } catch (thrown) {
    const found = await bucket.describe(key).catch(() => undefined);
    if (found?.writeId !== writeId) throw thrown;
  }
}

/** Gives false if the key is taken. S3 says that with 412, and Azure with 409. */
export async function putIfAbsent(
  bucket: Bucket,
  key: string,
  bytes: Uint8Array,
): Promise<boolean> {
  const writeId = crypto.randomUUID();
  for (let tries = 1; ; tries++) {
    try {
      await confirmed(bucket, key, writeId, () => bucket.put(key, bytes, writeId, true));
      return true;
    } catch (thrown) {
      const { status, code } = bucket.replyOf(thrown);
      if (status === 412 || code === 'BlobAlreadyExists') return false;
      // S3's own 409 means that another request for the key was under way, which may yet fail.
      if (code !== 'ConditionalRequestConflict' || tries === MOST_TRIES) throw thrown;
      await setTimeout(MILLIS_BETWEEN_TRIES * tries);
    }
  }
}

export async function listAll(bucket: Bucket, listing: Listing): Promise<StoredObject[]> {
  const pages: StoredObject[][] = [];
  for await (const page of bucket.list(listing)) pages.push(page);
  return pages.flat();
}
