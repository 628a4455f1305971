import type { ConnectionOptions, QueueBase } from 'bullmq';
import * as v from 'valibot';

import manifest from '../../../package.json' with { type: 'json' };

import type { OptionRules } from '../../base/options.js';

import type { FileStore } from '../../ports/file-store.js';

// What a coordinator and its workers have to agree on.

export interface QueueOptions {
  /** As BullMQ takes it: Redis options, or a client. */
  readonly connection: ConnectionOptions;
  /** By default it is named after the store's location. */
  readonly queue?: string;
  /** What BullMQ's keys in Redis start with. */
  readonly prefix?: string;
}

export const queueRules: OptionRules<QueueOptions> = {
  connection: v.pipe(
    v.custom<ConnectionOptions>(
      (connection) => typeof connection === 'object' && connection !== null,
      'must be Redis options, such as { host, port } or { url }, or a client.',
    ),
    v.check((connection) => {
      const { options = connection } = connection as { options?: object };
      return !(options as { maxRetriesPerRequest?: number }).maxRetriesPerRequest;
    }, 'must have maxRetriesPerRequest: null, as BullMQ needs.'),
  ),
  queue: v.optional(v.pipe(v.string(), v.regex(/^[^:]+$/, 'must be a name without a colon.'))),
  prefix: v.optional(v.string()),
};

/** All that Redis holds of a task. A job's result is the name of an attempt. */
export interface Ticket {
  /** Tasks are no stored format, so they mean the same only to the same release. */
  readonly release: string;
  /** The folder of the store that has the task. */
  readonly folder: string;
}

export const RELEASE: string = manifest.version;

/** Asks the workers to end the tasks in and under its `folder`. */
export const CANCEL = 'cancel';

export function queueNames(
  { queue }: QueueOptions,
  { location }: FileStore,
): { tasks: string; signals: string } {
  const tasks = queue ?? `turtlelake-${encodeURIComponent(location)}`;
  return { tasks, signals: `${tasks}-signals` };
}

/** An absent prefix has to stay absent, or it takes the place of BullMQ's default. */
export function redisOptions({ connection, prefix }: QueueOptions): Omit<QueueOptions, 'queue'> {
  return prefix === undefined ? { connection } : { connection, prefix };
}

/** BullMQ's own `close` waits for Redis, which may be gone. A client of the host's stays open. */
export async function hangUp(end: QueueBase | undefined): Promise<void> {
  const closing = end?.getBackend().close(true);
  end?.close().catch(() => {});
  await closing?.catch(() => {});
}
