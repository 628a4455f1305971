import type { Counts } from '../model/counts.js';
import type { RawInput } from '../store/landing.js';
import type { Ledger } from '../store/ledger.js';
import type { Landed } from './reread-raw.js';

// The ledger lists the landings that a data set is made of, so that a rebuild leaves out those that were replaced or rolled back.

export interface Arrival {
  readonly run: string;
  readonly slice: string | undefined;
  /** Whether the input is all that the data set is to hold. */
  readonly isComplete: boolean;
  /** Whether it leaves nothing of the data set that there was, as a rebuild and most full refreshes do. */
  readonly replaces: boolean;
  readonly hasSortKeys: boolean;
  readonly rowsBefore: number;
  readonly counts: Counts;
}

/** The name under which the ledger says that some rows, of no slice, have no landing. */
const UNLANDED = '';

/** Says of a data set whose input is landed that some of its rows were not. */
export function markUnlanded(ledger: Ledger, name: string): void {
  if (ledger.namesIn('raw').length > 0) ledger.set('raw', name, {});
}

/** Enters a run's input, and gives what its manifest says of Raw. */
export function enterInput(
  ledger: Ledger,
  landed: Landed | undefined,
  arrival: Arrival,
): RawInput | undefined {
  const { run, slice, isComplete, counts } = arrival;
  // Under deleteMissing, a stored version outlasts a quarantined row or one with a lesser sort key, and so does a tombstone.
  const standsAlone =
    arrival.replaces || (isComplete && !arrival.hasSortKeys && counts.rejected === 0);
  if (standsAlone) ledger.clear('raw');
  if (counts.read === 0 && slice === undefined && !isComplete) return undefined;
  if (landed === undefined) return void markUnlanded(ledger, slice ?? run);
  const isTracked = ledger.namesIn('raw').length > 0;
  if (!isTracked && !standsAlone && arrival.rowsBefore > 0) {
    const names = slice === undefined ? [UNLANDED] : ledger.slices.map(([name]) => name);
    for (const name of names) ledger.set('raw', name, {});
  }
  const { files, directories, isOwn } = landed;
  ledger.set('raw', slice ?? run, { directories, ...(isComplete && { isComplete }) });
  if (!isOwn) return { files };
  const noted = [...ledger.changesIn('file'), ...ledger.changesIn('run')];
  return { files, directory: directories[0], slice, isComplete, standsAlone, noted };
}
