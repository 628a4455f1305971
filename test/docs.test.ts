import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { tempDir, tempFile } from './support/helpers.js';

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** A block of JavaScript, and the block of text after it if that shows what it prints. */
const EXAMPLE = /^```js\n([^]*?)^```\n(?:\n```text\n([^]*?)^```)?/gm;

const examples = PAGES.flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(EXAMPLE)].map(([, code, printed = ''], index) => ({
    page,
    number: index + 1,
    code,
    printed,
  })),
);

async function runNode(script, cwd) {
  const { stdout } = await promisify(execFile)(process.execPath, [script], {
    cwd,
    env: { ...process.env, TMPDIR: tempDir(), FORCE_COLOR: '0' },
  });
  return stdout;
}

test.each(examples)(
  'example $number of $page prints what the page shows',
  async ({ code, printed }) => {
    const app = tempDir();
    mkdirSync(join(app, 'node_modules'));
    for (const [name, target] of [
      ['turtlelake', '.'],
      ...['n3', 'oxigraph', 'avsc', '@electric-sql'].map((name) => [name, `node_modules/${name}`]),
    ]) {
      symlinkSync(join(process.cwd(), target), join(app, 'node_modules', name), 'junction');
    }
    cpSync('examples', app, { recursive: true });
    expect(await runNode(tempFile('example.mjs', code, app), app)).toBe(printed);
  },
);

describe('examples/', () => {
  test.each([
    [
      'start.js',
      /1 inserted, 1 updated, 1 stale[^]*flank: 3\.4\n桜島: not measured\nKīlauea: 2\.9/,
    ],
    [
      'ingest.js',
      /^(?:Commit token \d: 100 rows\n){5}[^]*_idx: 499[^]*coordinates_longtitude: -41/,
    ],
    ['progress-bar.js', /█{30} 2000000 rows.*\nCommitted 2000000 rows/],
  ])('%s', async (script, printed) => {
    expect(await runNode(`examples/${script}`)).toMatch(printed);
  });
});

test('links between pages lead somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .map(([, link]) => join(dirname(page), link))
      .filter((path) => !existsSync(path)),
  );
  expect(broken).toEqual([]);
});

test('the tests that the guarantees name exist', () => {
  const named = readFileSync('docs/guarantees.md', 'utf8').match(/(?<=`)[\w/.-]+\.ts(?=`)/g);
  expect(named.filter((path) => !existsSync(`test/${path}`))).toEqual([]);
});

test('the page of errors has exactly the codes that exist', () => {
  const [union] = /type ErrorCode =[^;]*/.exec(readFileSync('src/base/errors.ts', 'utf8'));
  const documented = readFileSync('docs/errors.md', 'utf8')
    .split('## Codes')[1]
    .match(/(?<=^\| `)[a-z-]+/gm);
  expect(documented).toEqual(union.match(/(?<=\| ')[a-z-]+/g));
});
