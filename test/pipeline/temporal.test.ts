import { expect, test } from 'vitest';
import { IncrementalDeduper } from '../../src/index.js';
import { logical, schemaOf, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import { DEDUPE, memoryStore, pipelineOn } from '../support/pipelines.js';

const { Instant, PlainDate, PlainDateTime, PlainTime, ZonedDateTime } = Temporal;

const GIVEN = {
  id: 1,
  instant: Instant.from('2024-03-05T09:30:00.000001Z'),
  zoned: ZonedDateTime.from('2024-03-05T10:30:00[Europe/Berlin]'),
  wall: PlainDateTime.from('2024-03-05T09:30:00'),
  day: PlainDate.from('2024-03-05').withCalendar('japanese'),
  clock: PlainTime.from('09:30:00.5'),
};
const STORED = {
  id: 1,
  instant: '2024-03-05T09:30:00.000001Z',
  zoned: '2024-03-05T09:30:00Z',
  wall: '2024-03-05T09:30:00Z',
  day: '2024-03-05',
  clock: '09:30:00.5',
};
const MICROS = logical('long', 'timestamp-micros');
const SCHEMA = schemaOf({
  id: 'int',
  instant: MICROS,
  zoned: MICROS,
  wall: MICROS,
  day: logical('int', 'date'),
  clock: logical('long', 'time-micros'),
});

test.each([
  ['a given', SCHEMA],
  ['an inferred', undefined],
])('Temporal values fill %s schema, also when rebuilt from Raw', async (_, schema) => {
  const raw = { sourceSystem: 'app' };
  const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, schema, raw });
  value(await pipeline.run([GIVEN]));
  expect(await collect(pipeline.rows())).toEqual([STORED]);
  value(await pipeline.rebuildFromRaw());
  expect(await collect(pipeline.rows())).toEqual([STORED]);
});

test('one that does not fit is quarantined with its value', async () => {
  const pipeline = pipelineOn(await memoryStore(), { schema: SCHEMA, onBadRow: 'quarantine' });
  value(await pipeline.run([GIVEN, { ...GIVEN, day: GIVEN.instant }]));
  expect(value(await pipeline.badRows())).toMatchObject([{ column: 'day', value: STORED.instant }]);
});

test('they order versions in the deduper', () => {
  const deduper = value(IncrementalDeduper.create({ uniqueKeys: ['$.id'], sortKeys: ['$.at'] }));
  const verdictAt = (at) => value(deduper.push([{ id: 1, at }])).counts;
  verdictAt(GIVEN.instant);
  expect(verdictAt(GIVEN.zoned)).toMatchObject({ stale: 1 });
  expect(verdictAt(GIVEN.instant.add({ nanoseconds: 1 }))).toMatchObject({ updated: 1 });
});

test('a restored deduper knows them again', () => {
  const deduper = value(IncrementalDeduper.create({ uniqueKeys: ['$.id'] }));
  value(deduper.push([GIVEN]));
  const restored = value(IncrementalDeduper.restore(value(deduper.save())));
  expect(value(restored.push([GIVEN])).verdicts).toEqual(['unchanged']);
});

test.each([
  [PlainDate.from('2024-02-28'), GIVEN.day.subtract({ days: 5 }), ['2024-02-28', '2024-02-29']],
  [GIVEN.zoned, GIVEN.instant, ['2024-03-05T09:30:00Z']],
  [new Date('2024-03-05T09:30Z'), GIVEN.wall, ['2024-03-05T09:30:00Z']],
])('a backfill runs from %s to %s', async (from, to, steps) => {
  const asked = [];
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  value(await pipeline.backfill({ from, to }, (step) => (asked.push(step), [{ id: 1 }])));
  expect(asked).toEqual(steps);
});
