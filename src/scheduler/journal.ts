import { err, ok } from 'neverthrow';
import { inTurn, type Outcome, steps } from '../base/results.js';
import { createSealed, readSealed, unlessMissing } from '../store/documents.js';
import { journalPath, sequenceOf } from '../store/layout.js';
import type { Storage } from '../store/stored-file.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import type { JobState, SchedulerEvent, StateChanges } from './state.js';

/** The first of each such span of entries holds everything. Spans before the last two are removed. */
const SPAN = 64;

interface Entry {
  readonly id: string;
  readonly states: readonly (readonly [key: string, state: JobState | null])[];
  readonly events: readonly SchedulerEvent[];
}

export interface Draft {
  readonly changes: StateChanges;
  readonly events: readonly SchedulerEvent[];
}

function startOfSpan(sequence: number): number {
  return sequence - ((sequence - 1) % SPAN);
}

/** Numbered entries that all processes follow. Creating the next is the only write, so of racing decisions one stands. */
export class Journal {
  states = new Map<string, JobState>();
  /** Oldest first. */
  events: readonly SchedulerEvent[] = [];
  private last = 0;

  constructor(
    private readonly storage: Storage,
    private readonly folder: string,
    private readonly historySize: number,
  ) {}

  /** Decides on the newest state, and again if another process was quicker. An empty draft writes nothing. */
  transact<T extends Draft>(decide: () => T): Outcome<T> {
    return oneAtATime(this, () =>
      steps(this, async function* () {
        for (;;) {
          yield* this.catchUp();
          const draft = decide();
          if (draft.changes.size + draft.events.length === 0 || (yield* this.append(draft)))
            return ok(draft);
        }
      }),
    );
  }

  refresh(): Outcome<void> {
    return oneAtATime(this, () => this.catchUp());
  }

  private sequences(): Outcome<number[]> {
    return this.storage.files
      .list(this.folder)
      .map((files) => files.flatMap(({ name }) => sequenceOf(name) ?? []));
  }

  private catchUp(lost?: number): Outcome<void> {
    return steps(this, async function* () {
      const newest = (yield* this.sequences()).at(-1) ?? 0;
      if (newest < this.last) this.apply(0, { id: '', states: [], events: [] });
      for (let next = Math.max(this.last + 1, startOfSpan(newest)); next <= newest; next++) {
        const entry = await readSealed<Entry>(this.storage, journalPath(this.folder, next));
        // Others may have gone on, and removed it, since the listing.
        if (entry.isErr())
          return entry.error.code === 'not-found' && newest !== lost
            ? this.catchUp(newest)
            : err(entry.error);
        this.apply(next, entry.value);
      }
      return ok();
    });
  }

  private apply(sequence: number, { states, events }: Entry): void {
    if (sequence === 0 || sequence === startOfSpan(sequence))
      [this.states, this.events] = [new Map<string, JobState>(), []];
    for (const [key, state] of states) {
      if (state) this.states.set(key, state);
      else this.states.delete(key);
    }
    this.events = [...this.events, ...events].slice(-this.historySize);
    this.last = sequence;
  }

  /** Gives false if another process took the number. */
  private append({ changes, events }: Draft): Outcome<boolean> {
    const { storage, folder } = this;
    const sequence = this.last + 1;
    const path = journalPath(folder, sequence);
    const isWhole = sequence === startOfSpan(sequence);
    const entry: Entry = {
      id: crypto.randomUUID(),
      states: [...(isWhole ? new Map([...this.states, ...changes]) : changes)],
      events: [...(isWhole ? this.events : []), ...events].slice(-this.historySize),
    };
    return steps(this, async function* () {
      const created = await createSealed(storage, path, entry);
      // The write may have gone through with only its reply lost.
      if (
        created.isErr() &&
        (yield* readSealed<Entry>(storage, path).orElse(unlessMissing))?.id !== entry.id
      )
        return created.error.code === 'already-exists' ? ok(false) : err(created.error);
      const all = (await this.sequences()).unwrapOr([sequence]);
      const kept = startOfSpan(all.at(-1)!) - SPAN;
      await inTurn(
        all.filter((old) => old < kept),
        (old) => storage.files.remove(journalPath(folder, old)),
      );
      // After a long stall, the number may have been free only because it was removed.
      if (sequence < kept) return ok(false);
      this.apply(sequence, entry);
      return ok(true);
    });
  }
}
