import { ok } from 'neverthrow';
import { contained, type Outcome } from '../base/results.js';
import type { Session } from '../ports/executor.js';
import type { FileSource } from '../ports/source.js';
import { cancelled, Interrupt } from '../work/interrupt.js';
import { runTask } from './run-task.js';
import type { Task, TaskHost } from './task.js';

/** Runs tasks on the calling thread, one after another. */
export function inlineSession(source: FileSource, host: TaskHost): Session {
  const interrupt = new Interrupt();
  let last: Outcome<unknown> | undefined;
  return {
    run(task, onProgress) {
      const turn = last;
      return (last = contained(async () => {
        await turn;
        const state = interrupt.check();
        return state.isErr()
          ? state
          : ok<unknown>(await runTask(task as Task, source, { ...host, interrupt, onProgress }));
      }));
    },
    async stop() {
      interrupt.trigger(cancelled());
      await last;
    },
  };
}
