import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempDir, tempFile } from '../support/helpers.js';
import { csvOf, items } from '../support/pipelines.js';

test('the example service answers all through a large load, and ends on a signal', async () => {
  const inbox = dirname(tempFile('large.csv', csvOf(items(1_000_000)).replace('id', 'idx')));
  const child = spawn(process.execPath, ['examples/service.js', inbox, '0'], {
    env: { ...process.env, TMPDIR: tempDir() },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const origin = String(await once(child.stdout, 'data')).trim();
  const ask = async (path, method) => (await fetch(origin + path, { method })).json();
  await ask('/load', 'POST');
  let whileRunning = 0;
  while (!(await ask('/events')).some(({ kind }) => kind !== 'start'))
    whileRunning += Number((await ask('/jobs'))[0].status === 'running');
  expect(whileRunning).toBeGreaterThan(20);
  expect(await ask('/runs')).toMatchObject([{ counts: { inserted: 1_000_000 } }]);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
