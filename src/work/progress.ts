import { unexpected } from '../base/results.js';
import type { Clock } from '../ports/clock.js';
import type { TaskProgress } from '../ports/executor.js';
import type { Interrupt } from './interrupt.js';

export interface Progress {
  /** A run has those that its definition calls for, in this order. Each phase counts from nothing. */
  readonly phase: 'landing' | 'reading' | 'merging' | 'partitioning';
  /** Input read so far. A source of objects has no bytes. */
  readonly bytes: number;
  /** Unknown for a stream. */
  readonly totalBytes: number | undefined;
  readonly rows: number;
  readonly bytesPerSecond: number;
  readonly rowsPerSecond: number;
  /** Unknown for a stream, and until something has been read. */
  readonly secondsLeft: number | undefined;
}

/** Adds up the progress of a run's tasks for the host. */
export class ProgressMeter {
  private readonly startedAt: number;
  private readonly tasks = new Map<number, TaskProgress>();
  private bytes = 0;
  private rows = 0;

  constructor(
    private readonly phase: Progress['phase'],
    private readonly clock: Clock,
    private readonly totalBytes: number | undefined,
    private readonly interrupt: Interrupt,
    private readonly listener?: (progress: Progress) => unknown,
  ) {
    this.startedAt = clock.now();
  }

  /** A task that is redone starts again from nothing. */
  update(task: number, progress: TaskProgress): void {
    const before = this.tasks.get(task);
    this.tasks.set(task, progress);
    const bytes = (this.bytes += progress.bytes - (before?.bytes ?? 0));
    const rows = (this.rows += progress.rows - (before?.rows ?? 0));
    if (this.listener === undefined || this.interrupt.check().isErr()) return;

    const { totalBytes } = this;
    const seconds = Math.max(1, this.clock.now() - this.startedAt) / 1000;
    const isKnown = totalBytes !== undefined && (bytes > 0 || totalBytes === 0);
    const secondsLeft = isKnown ? ((totalBytes - bytes) * seconds) / Math.max(bytes, 1) : undefined;
    const event = {
      phase: this.phase,
      bytes,
      totalBytes,
      rows,
      bytesPerSecond: bytes / seconds,
      rowsPerSecond: rows / seconds,
      secondsLeft,
    };
    const stop = (cause: unknown): void => this.interrupt.trigger(unexpected(cause));
    try {
      Promise.resolve(this.listener(event)).catch(stop);
    } catch (cause) {
      stop(cause);
    }
  }
}
