import type { Executor, Session } from '../ports/executor.js';
import type { FileSource } from '../ports/source.js';
import { type DataSetName, enrichedFolder, newId } from '../store/layout.js';
import type { StorePorts } from '../store/open-run.js';
import type { Interrupt } from './interrupt.js';
import type { Progress } from './progress.js';

/** The workers of one call. They start when first needed, and stay warm from one step to the next. */
export class Crew {
  private session: Session | undefined;
  private stopping: Promise<unknown> | undefined;

  constructor(
    private readonly ports: StorePorts,
    private readonly name: DataSetName,
  ) {}

  get isAtWork(): boolean {
    return this.session !== undefined;
  }

  on(executor: Executor): Session {
    const { files, clock } = this.ports;
    // It is named as a run's folder is, so that a prune removes what a killed process leaves.
    return (this.session ??= executor.start(
      files,
      `${enrichedFolder(this.name)}/${newId(clock.now())}`,
    ));
  }

  /** Once it settles, nothing more is written. The next `on` starts new workers. */
  async stop(): Promise<void> {
    this.dismiss();
    await this.stopping;
  }

  /** Lets idle workers end while the caller goes on. `stop` still has to follow. */
  dismiss(): void {
    this.stopping = Promise.all([this.stopping, this.session?.stop()]);
    this.session = undefined;
  }
}

/** The surroundings of one call of the host's. */
export interface Site {
  readonly ports: StorePorts;
  readonly splitBytes: number;
  readonly crew: Crew;
  readonly interrupt: Interrupt;
  readonly onProgress?: (progress: Progress) => unknown;
}

/** The executor, if its workers can reach the store and any source. */
export function executorOf({ ports }: Site, source?: FileSource): Executor | undefined {
  return ports.executor?.canReach(ports.files, source) ? ports.executor : undefined;
}
