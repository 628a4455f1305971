import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const [folder] = process.argv.slice(2);
if (folder === undefined)
  throw new Error('Name the data folder: npm run test:conformance -- <folder>');
const env = { ...process.env, CONFORMANCE_DATA: resolve(folder) };
process.exitCode =
  spawnSync('vitest', ['run', '--mode', 'conformance'], { env, stdio: 'inherit' }).status ?? 1;
