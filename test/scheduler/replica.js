// One of several processes on a store. If it is told to, it hangs in its first slot.
import { Pipeline, Scheduler } from 'turtlelake';
import { openStore } from 'turtlelake/node';

const [folder, hangs] = process.argv.slice(2);
const store = (await openStore(folder))._unsafeUnwrap();
const definition = { model: 'test', entity: 'slots', strategy: 'full-refresh-append' };
const pipeline = Pipeline.create(store, definition)._unsafeUnwrap();
// It hangs after its data is committed, which is where a repeat could double it.
const hanging = {
  label: '',
  inspect: () => (console.log('hanging'), { andThen: () => new Promise(() => {}) }),
};
const scheduler = Scheduler.create(store, {
  jobs: [
    { name: 'tick', schedule: 'PT0.1S', missedRuns: 'CatchUp', statement: 'RUN PIPELINE <slots>' },
  ],
  pipelines: {
    slots: {
      pipeline,
      source: ({ slot }) => [{ id: slot.getTime() }],
      destinations: hangs ? [hanging] : [],
    },
  },
  leaseMillis: 1500,
})._unsafeUnwrap();
process.on('SIGTERM', () => scheduler.stop());
(await scheduler.start())._unsafeUnwrap();
console.log('started');
