// Each parser that the project wrote, on damaged input, against another's. CSV and JSON have typed counterparts in test/formats.
import { Readable } from 'node:stream';
import avro from 'avsc';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { jsonpath } from 'json-p3';
import oxigraph from 'oxigraph';
import { afterAll, expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/cron/duration.js';
import { JsonPath, TurtleWriter } from '../../src/index.js';
import { Refusal } from '../../src/model/values/value-type.js';
import { avroFile } from '../support/avro.js';
import { BASE, bytesOf, cutAt, runs, schemaOf, tableOf } from '../support/helpers.js';
import { readAll } from '../support/pipelines.js';

const tallies = {};
afterAll(() => console.table(tallies));

/** `judge` says what came of a case. Too few that were compared would mean that the cases are all noise. */
function fuzz(name, count, cases, judge) {
  test(name, { timeout: runs(60_000).numRuns }, async () => {
    const tally = (tallies[name] = { compared: 0, refused: 0, 'no oracle': 0 });
    await fc.assert(
      fc.property(cases, async (one) => void tally[await judge(one)]++),
      { ...runs(count), plugins: [fc.timeout(10_000)] },
    );
    expect(Math.min(tally.compared, tally.refused)).toBeGreaterThan(count / 50);
  });
}

/** Up to three edits of a text or of bytes, each of which takes out and puts in a little. */
function damaged(whole, pieces) {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.array(pieces, { maxLength: 2 }));
  return fc.tuple(whole, fc.array(edit, { maxLength: 3 })).map(([given, edits]) => {
    const units = [...given];
    for (const [at, removed, added] of edits)
      units.splice(at % (units.length + 1), removed, ...added);
    return typeof given === 'string' ? units.join('') : Buffer.from(units);
  });
}

function orNothing(call) {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** The records of a file that arrives in pieces, or nothing if it is refused as bad input. */
async function recordsIn(bytes, cuts, definition) {
  const outcome = await readAll(
    cutAt(bytes, cuts).filter(({ length }) => length > 0),
    { rdf: undefined, ...definition },
  );
  if (outcome.isErr()) expect(outcome.error.code, outcome.error.message).not.toBe('unexpected');
  return outcome.unwrapOr(undefined)?.records;
}

const cuts = fc.array(fc.nat(), { maxLength: 3 });
const word = fc.constantFrom('', 'a', 'é€', 'x,y', 'say "hi"', 'two\nlines', '\\', '😀');

const csvText = fc
  .array(fc.tuple(word, word, word), { minLength: 1, maxLength: 5 })
  .map((rows) =>
    rows
      .map(
        (cells) =>
          `k,${cells.map((cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell))}\n`,
      )
      .join(''),
  );

fuzz(
  'CSV',
  3000,
  fc.tuple(damaged(csvText, fc.constantFrom('"', ',', '\n', '\r', '\0', ';', 'z')), cuts),
  async ([body, at]) => {
    const text = `k,a,b,c\n${body}`;
    const schema = schemaOf({ k: 'string', a: 'string', b: 'string', c: 'string' });
    const ours = await recordsIn(bytesOf(text), at, { schema, format: 'csv' });
    const theirs = orNothing(() =>
      parse(text, {
        columns: true,
        skip_empty_lines: true,
        record_delimiter: ['\r\n', '\n', '\r'],
      }),
    );
    // csv-parse takes a NUL after a quote for the end of the cell, and skips a line of just "".
    if (/"\0|^""$/m.test(text)) return 'no oracle';
    // It also keeps the spaces around a cell.
    if (/ [,\r\n]|[,\r\n] | $/.test(text)) return 'no oracle';
    if (theirs === undefined) return ours ? 'no oracle' : 'refused';
    expect(ours).toEqual(theirs.filter((row) => Object.values(row).some(Boolean)));
    return 'compared';
  },
);

const RECORD = schemaOf({
  text: 'string',
  size: ['null', 'double'],
  flags: { type: 'array', items: 'boolean' },
});
const record = fc.record(
  {
    text: word,
    size: fc.constantFrom(null, 0, -1.5, 1e21, 2e-7),
    flags: fc.array(fc.boolean(), { maxLength: 2 }),
  },
  { noNullPrototype: true },
);
const records = fc.array(record, { minLength: 1, maxLength: 5 });
const jsonText = fc
  .tuple(records, fc.jsonValue({ maxDepth: 2 }), fc.nat(1))
  .map(([data, other, indent]) => JSON.stringify({ other, data }, null, indent).toWellFormed());

fuzz(
  'JSON',
  3000,
  fc.tuple(damaged(jsonText, fc.constantFrom(...'",:{}[]\\0-.e \nun')), cuts),
  async ([text, at]) => {
    const options = { format: 'json', records: '$.data[*]' };
    await recordsIn(bytesOf(text), at, options);
    const ours = await recordsIn(bytesOf(text), at, { ...options, schema: RECORD });
    const theirs = orNothing(() => JSON.parse(text));
    if (theirs === undefined) return (expect(ours).toBeUndefined(), 'refused');
    if (
      !avro.Type.forSchema({ type: 'array', items: RECORD }).isValid(theirs?.data, {
        noUndeclaredFields: true,
      })
    )
      return 'no oracle';
    expect(ours).toEqual(theirs.data);
    return 'compared';
  },
);

const container = fc
  .tuple(records, fc.constantFrom('null', 'deflate'))
  .map(([all, codec]) => avroFile(RECORD, all, { codec, perBlock: 2 }));

fuzz(
  'Avro',
  3000,
  fc.tuple(container, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 }), fc.nat(), cuts),
  async ([whole, changes, end, at]) => {
    // Counted from the end, since most of a small file is its schema.
    const changed = changes.reduce(
      (bytes, [back, byte]) => bytes.with(-1 - (back % (end % 2 ? 60 : bytes.length)), byte),
      whole,
    );
    const bytes = Buffer.from(
      changed.subarray(0, end % 5 === 0 ? 1 + (end % whole.length) : undefined),
    );
    const ours = await recordsIn(bytes, at, { format: 'avro', schema: RECORD });
    if (ours === undefined) return (expect(bytes.equals(whole)).toBe(false), 'refused');
    const theirs = await Readable.from([bytes])
      .pipe(new avro.streams.BlockDecoder())
      .toArray()
      .catch(() => undefined);
    if (theirs?.every((one) => avro.Type.forSchema(RECORD).isValid(one)) !== true)
      return 'no oracle';
    expect(ours).toEqual(theirs.map((one) => ({ ...one })));
    return 'compared';
  },
);

const DOCUMENT = {
  a: [{ b: 1, c: 'x' }, { b: 2.5, c: null }, { a: [true, [0]], b: '1' }, 3],
  b: { a: { b: -1 }, 'c d': [] },
  c: false,
};
const comparison = fc
  .tuple(
    fc.constantFrom('@', '@.b', "@['c']", '@.a[0]'),
    fc.constantFrom('==', '!=', '<', '<=', '>', '>='),
    fc.constantFrom('1', '2.5', "'x'", 'null', 'true', '@.c'),
  )
  .map((parts) => parts.join(' '));
const filter = fc
  .tuple(
    fc.oneof(comparison, fc.constantFrom('@.c', '!@.a')),
    fc.constantFrom('&&', '||'),
    fc.option(comparison),
  )
  .map(([first, join, second]) => `[?(${first}${second ? ` ${join} !(${second})` : ''})]`);
const step = fc.oneof(
  fc.constantFrom(
    '.a',
    '.b',
    "['c d']",
    '["a","b"]',
    '.*',
    '[*]',
    '..b',
    '..*',
    '[0]',
    '[-1]',
    '[1:]',
    '[::-1]',
    '[3:0:-2]',
    '[0,0]',
    '..[1]',
  ),
  filter,
);
const pathText = fc.array(step, { maxLength: 3 }).map((steps) => `$${steps.join('')}`);

fuzz(
  'JSONPath',
  20_000,
  damaged(pathText, fc.constantFrom(...'.[]()?@*:,\'"!<=&|\\ a1-')),
  (text) => {
    const ours = JsonPath.parse(text).map((path) => path.select(DOCUMENT));
    if (ours.isErr()) return 'refused';
    const theirs = orNothing(() => jsonpath.query(text, DOCUMENT).values());
    if (theirs === undefined) return 'no oracle';
    expect(ours.value).toEqual(theirs);
    return 'compared';
  },
);

const database = new oxigraph.Store();
const durationText = fc
  .array(fc.option(fc.nat(400), { freq: 2 }), { minLength: 6, maxLength: 6 })
  .map((amounts) => amounts.map((amount, at) => (amount === null ? '' : amount + 'YMDHMS'[at])))
  .map((parts) => `P${parts.slice(0, 3).join('')}T${parts.slice(3).join('')}`.replace(/T$/, ''));

fuzz('durations', 10_000, damaged(durationText, fc.constantFrom(...'PTYMDHS.-0 9')), (text) => {
  const ours = parseDuration(text);
  if (ours instanceof Refusal) return 'refused';
  const [found] = database.query(`PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
    SELECT (xsd:duration(${JSON.stringify(text.trim())}) = xsd:duration("${formatDuration(ours)}") AS ?same) {}`);
  expect(found.get('same')?.value).toBe('true');
  return 'compared';
});

const TABLE = tableOf({ a: 'string', b: 'string' });
const keyText = fc.string({ unit: fc.constantFrom(...'a-_./%2F#? <>"é€\\{}\n'), maxLength: 4 });
const templateText = fc.constantFrom(
  'item/{a}/{b}',
  '{a}-{b}',
  'https://other.example/x?a={a}&b={b}#it',
  'urn:x:{a}.{b}',
  '{a}é{b}.ttl',
);

fuzz(
  'templates',
  10_000,
  fc.tuple(
    damaged(templateText, fc.constantFrom(...'{}/%2 <#:.?a[')),
    fc.array(fc.tuple(keyText, keyText), { minLength: 1, maxLength: 12 }),
  ),
  ([subject, keys]) => {
    const writer = TurtleWriter.create(TABLE, { base: BASE, subject });
    if (writer.isErr()) return 'refused';
    const { header, bytes } = writer.value.encode(keys.map(([a, b]) => ({ a, b })))._unsafeUnwrap();
    const subjects = oxigraph
      .parse(Buffer.concat([header, bytes]).toString(), { format: 'text/turtle' })
      .filter(({ predicate }) => predicate.value.endsWith('#type'))
      .map((quad) => quad.subject.value);
    const used = keys.map((key) =>
      JSON.stringify(key.filter((_, at) => subject.includes(`{${'ab'[at]}}`))),
    );
    expect(subjects.map((one) => subjects.indexOf(one))).toEqual(
      used.map((one) => used.indexOf(one)),
    );
    return 'compared';
  },
);
