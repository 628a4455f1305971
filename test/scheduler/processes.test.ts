import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/adapters/node/index.js';
import { Scheduler } from '../../src/index.js';
import { tempDir, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';

test('three processes, of which one is killed, commit each slot once, and the others end by themselves', async () => {
  const folder = tempDir();
  const store = value(await openStore(folder));
  const eventually = (check) => expect.poll(check, { timeout: 60_000, interval: 100 });
  async function launch(awaited, ...more) {
    const child = spawn(process.execPath, ['test/scheduler/replica.js', folder, ...more], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => child.kill('SIGKILL'));
    let printed = '';
    child.stdout.on('data', (text) => (printed += text));
    await eventually(() => printed).toContain(awaited);
    return child;
  }
  const doomed = await launch('hanging', 'hangs');
  const others = await Promise.all([launch('started'), launch('started')]);
  doomed.kill('SIGKILL');
  const slots = async () =>
    (await collect(store.rows({ model: 'test', entity: 'slots' }))).map(({ id }) => id).sort();
  await eventually(async () => (await slots()).length).toBeGreaterThan(40);
  expect(
    await Promise.all(others.map((child) => (child.kill('SIGTERM'), once(child, 'exit')))),
  ).toEqual([
    [0, null],
    [0, null],
  ]);

  const committed = await slots();
  expect(committed).toEqual(committed.map((_, index) => committed[0] + index * 100));
  const [first, second] = value(await value(Scheduler.create(store)).history()).reverse();
  expect(second).toMatchObject({ kind: 'start', slot: first.slot });
  expect(second.process).not.toBe(first.process);
});
