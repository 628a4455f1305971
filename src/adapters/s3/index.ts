/** @module turtlelake/s3 */

import type { S3Client } from '@aws-sdk/client-s3';
import * as v from 'valibot';
import { checkKind } from '../../base/arguments.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { objectStore, type ObjectStore, prefixRule } from '../objects/object-store.js';
import { s3Bucket } from './s3-bucket.js';

export interface S3Options {
  readonly bucket: string;
  /** A folder of the bucket. */
  readonly prefix?: string;
}

const s3Options = optionsOf<S3Options>({
  bucket: v.pipe(
    v.string(),
    v.regex(/^[\w.-]+$/, 'must be the name of a bucket alone. Give a folder in it as "prefix".'),
  ),
  prefix: prefixRule,
});

/** A bucket, or a folder of one, for `openStore` or `readFiles`. The client stays the host's. */
export function s3(client: S3Client, options: S3Options): ObjectStore {
  return objectStore(
    checkKind(client, 'send', 'an S3Client')
      .andThen(() => checkOptions(s3Options, options))
      .map(({ bucket, prefix }) => ({ bucket: s3Bucket(client, bucket), prefix })),
  );
}

export type { ObjectStore };
