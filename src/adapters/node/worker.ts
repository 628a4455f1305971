import workerpool from 'workerpool';
import { runTask } from '../../pipeline/run-task.js';
import type { Task } from '../../pipeline/task.js';
import type { MergeTask } from '../../rows/merge-task.js';
import { nodeClock } from './clock.js';
import { blockingCalls } from './file-calls.js';
import { LocalFileStore } from './local-file-store.js';
import { localFileOpener } from './open-local-file.js';
import { blockingZlibCodec } from './zlib-codec.js';

workerpool.worker({
  run: (task: Task | MergeTask, location: string) =>
    runTask(
      task,
      { open: localFileOpener(blockingCalls) },
      {
        files: new LocalFileStore(location, blockingCalls),
        codec: blockingZlibCodec,
        clock: nodeClock,
        onProgress: workerpool.workerEmit,
      },
    ),
});
