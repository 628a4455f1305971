import type { Batch } from '../../model/batch.js';
import type { Loader } from './driver.js';

/** The first statement is small, so that the database starts early. Later ones grow to spare round trips. */
const FIRST_BYTES = 256 * 1024;
const MOST_BYTES = 4 * 1024 * 1024;

/** Gathers the rows of one table for one statement. */
export interface Bulk {
  /** Gives the bytes that it now holds. */
  add(batch: Batch): number;
  /** Starts the statement, and is empty again. */
  send(): Promise<unknown>;
}

/** The loaders of one connection. The database takes in one statement while the rows of the next are made. */
export class BulkLoaders {
  private sending: Promise<unknown> | undefined;

  of(bulk: Bulk): Loader {
    let held = 0;
    let wanted = FIRST_BYTES;
    const send = async (): Promise<void> => {
      await this.sending;
      [held, wanted] = [0, Math.min(wanted * 2, MOST_BYTES)];
      this.sending = bulk.send();
      this.sending.catch(() => {});
    };
    return {
      async add(batch) {
        // A batch that is refused halfway leaves nothing fit to send.
        held = 0;
        held = bulk.add(batch);
        if (held >= wanted) await send();
      },
      finish: async () => {
        if (held > 0) await send();
        await this.sending;
      },
    };
  }
}
