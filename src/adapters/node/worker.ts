import workerpool from 'workerpool';
import { type AnyTask, runTask } from '../../pipeline/run-task.js';
import { orRaw } from '../../raw/raw-source.js';
import { nodeClock } from './clock.js';
import { blockingCalls } from './file-calls.js';
import { LocalFileStore } from './local-file-store.js';
import { localFileOpener } from './open-local-file.js';
import { blockingZlibCodec } from './zlib-codec.js';

workerpool.worker({
  run(task: AnyTask, location: string) {
    const host = {
      files: new LocalFileStore(location, blockingCalls),
      codec: blockingZlibCodec,
      clock: nodeClock,
      onProgress: workerpool.workerEmit,
    };
    return runTask(task, orRaw(host, localFileOpener(blockingCalls)), host);
  },
});
