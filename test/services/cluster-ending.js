// Is a worker and a coordinator at once. It stops the worker when its parent lets go, and then has to end by itself.
import { Pipeline } from 'turtlelake';
import { cluster, startWorker } from 'turtlelake/bullmq';
import { openStore, readFiles } from 'turtlelake/node';

const { connection, directory, file } = JSON.parse(process.argv[2]);
const worker = (await startWorker(directory, { connection }))._unsafeUnwrap();
const outcome = await openStore(directory, { executor: cluster({ connection, waitMillis: 2_000 }) })
  .andThen((store) => Pipeline.create(store, { model: 'shop', entity: 'items' }))
  .andThen((pipeline) => pipeline.run(readFiles(file)));
process.send(outcome.isOk() ? 'ok' : outcome.error.code);
process.once('disconnect', () => worker.stop());
