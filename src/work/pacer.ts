import { ok, okAsync, ResultAsync } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import type { Host } from './host.js';

const MILLIS_BETWEEN_REPORTS = 100;
const MILLIS_BETWEEN_PAUSES = 10;

/** Keeps the host informed and responsive while a task reads. */
export class Pacer {
  rows = 0;
  bytes = 0;
  private reportedAt = -Infinity;
  private pausedAt: number;

  constructor(private readonly host: Host) {
    this.pausedAt = host.clock.now();
  }

  /** Whether it is time for the host to have a turn. */
  get isDue(): boolean {
    return this.host.clock.now() - this.pausedAt >= MILLIS_BETWEEN_PAUSES;
  }

  /** Called between chunks and batches. An error ends the reading. */
  advance(bytes = this.bytes): Outcome<void> {
    const { clock, interrupt } = this.host;
    const now = clock.now();
    this.bytes = bytes;
    if (now - this.reportedAt >= MILLIS_BETWEEN_REPORTS) {
      this.reportedAt = now;
      this.report();
    }
    const { isDue } = this;
    if (isDue) this.pausedAt = now;
    return (isDue ? ResultAsync.fromSafePromise(clock.pause()) : okAsync()).andThen(
      () => interrupt?.check() ?? ok(),
    );
  }

  report(): void {
    this.host.onProgress?.({ bytes: this.bytes, rows: this.rows });
  }
}
