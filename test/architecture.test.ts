import { readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from './support/helpers.js';

const LAYERS = [
  ['base', 'model', 'ports'],
  ['jsonpath', 'table', 'infer', 'dedupe', 'formats', 'mapper', 'rdf', 'partition', 'sql', 'cron'],
  ['store', 'work', 'rows', 'raw', 'lake', 'sync', 'pipeline', 'ingest', 'scheduler'],
  ['adapters', 'testing'],
];
const ROOT_ENTRY = 2;

const layerOf = (file) =>
  file === 'index.ts'
    ? ROOT_ENTRY
    : LAYERS.findIndex((folders) => folders.includes(file.split('/')[0]));
const rankOf = (file) =>
  file === 'index.ts'
    ? LAYERS.flat().indexOf('adapters') - 0.5
    : LAYERS.flat().indexOf(file.split('/')[0]);
const sources = filesUnder('src').map((file) => {
  const text = readFileSync(join('src', file), 'utf8');
  const imports = [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => name);
  return { file, text, imports, layer: layerOf(file) };
});

test('every source file is in a layer', () => {
  expect(sources.filter(({ layer }) => layer < 0).map(({ file }) => file)).toEqual([]);
});

test('a folder imports only those before it', () => {
  const upward = sources.flatMap(({ file, imports }) =>
    imports
      .filter(
        (name) =>
          name.startsWith('.') && rankOf(normalize(join(dirname(file), name))) > rankOf(file),
      )
      .map((name) => `${file} imports ${name}`),
  );
  expect(upward).toEqual([]);
});

test('only adapters touch Node', () => {
  const touching = sources.filter(
    ({ text, imports, layer }) =>
      layer < 3 &&
      (imports.some((name) => name.startsWith('node:')) ||
        /\b(?:process\.\w|Buffer\.\w)/.test(text)),
  );
  expect(touching.map(({ file }) => file)).toEqual([]);
});

test('the first layer above the model is synchronous, and reads no clock or dice', () => {
  const impure = sources.filter(
    ({ text, layer }) => layer === 1 && /\basync |Date\.now|Math\.random|setTimeout/.test(text),
  );
  expect(impure.map(({ file }) => file)).toEqual([]);
});
