import * as fc from 'fast-check';
import { Parser } from 'n3';
import { Store } from 'oxigraph';
import { expect, test } from 'vitest';
import { CronGraphParser } from '../../src/index.js';
import { errorOf, runs, value } from '../support/helpers.js';

const AZG = 'PREFIX azg: <http://www.anzograph.com/>';
const TL = 'PREFIX tl: <urn:turtlelake:cron:>';
const LOOSE = `<tidy> azg:BaseTime "2021-02-03:04:05"^^xsd:dateTime ; azg:Schedule "2Weeks"^^xsd:duration ;
  azg:RetryInterval "90Minutes"^^xsd::duration ; azg:RetryCount 3 ; azg:RunAfterStartup "true" ;
  azg:ErrorPolicy "disable" ; azg:Statement """PREFIX a: <b> . "x"^^xsd::duration""" .`;
const TIDY = {
  name: 'tidy',
  baseTime: '2021-02-03T04:05:00',
  schedule: 'P14D',
  retryInterval: 'PT1H30M',
  retryCount: 3,
  runAfterStartup: true,
  errorPolicy: 'Disable',
  statement: 'PREFIX a: <b> . "x"^^xsd::duration',
};

test("AnzoGraph's loose Turtle is read, with its statements untouched", () => {
  expect(value(CronGraphParser.parse(`\ufeff${AZG} .\r\n${LOOSE}`))).toEqual([TIDY]);
  expect(value(CronGraphParser.parse(`${AZG} .\nGRAPH <Cron1> { ${LOOSE} }`))).toEqual([
    { ...TIDY, graph: 'Cron1' },
  ]);
});

test('quads are read, and triples about other things are passed over', () => {
  const quads = new Parser().parse(`${AZG} ${TL} <urn:a> <urn:label> "x" . <urn:b> <urn:label> "y" .
    <urn:a> tl:Cron "0 3 * * MON" ; tl:TimeZone "Europe/Berlin" ; azg:BaseTime "2027-01-01T01:00:00+01:00" ;
      azg:Statement "x", "x" ; azg:ErrorPolicy "Ignore" .`);
  expect(value(CronGraphParser.parse(quads))).toEqual([
    {
      name: 'urn:a',
      cron: '0 3 * * MON',
      timeZone: 'Europe/Berlin',
      baseTime: '2027-01-01T00:00:00Z',
      statement: 'x',
      errorPolicy: 'Ignore',
    },
  ]);
});

test('all mistakes come together, each with its code, its job and its fix', () => {
  const { code, mistakes } = errorOf(
    CronGraphParser.parse(`${AZG} ${TL}
      <a> azg:Schedule "P0D" ; azg:Delay "P1D", "P2D" ; azg:Statement "x" ; azg:ErrorPolicy "Ignor" .
      <b> azg:Shedule "P1D" ; tl:TimeZone "Berlin" ; azg:RetryCount -1 ; azg:BaseTime "2027-02-30:00:00" .`),
  );
  expect(code).toBe('invalid-cron-graph');
  expect(mistakes.map((one) => `${one.location.job} ${one.code} ${one.reason}`)).toEqual(
    [
      /^a invalid-property azg:Schedule .*longer than zero/,
      /^a repeated-property .*azg:Delay\. Keep one/,
      /^a invalid-property .*Did you mean "Ignore"/,
      /^a conflicting-properties .*azg:Schedule and azg:Delay/,
      /^b unknown-property .*Did you mean "azg:Schedule"/,
      /^b invalid-property .*Europe\/Berlin/,
      /^b invalid-property azg:RetryCount/,
      /^b invalid-property azg:BaseTime/,
      /^b missing-property Add azg:Statement/,
      /^b missing-property Add azg:ErrorPolicy/,
      /^b missing-property Add one of/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(
    errorOf(CronGraphParser.parse(`${AZG.replace('http', 'https')} ${LOOSE}`)).message,
  ).toContain('prefix azg:');
  expect(errorOf(CronGraphParser.parse(`${AZG}\n\n<a> azg:Delay .`)).location).toEqual({ line: 3 });
});

test.each([
  ...['', '* * * *', '*/90 * * * *', 'H * * * *', '0 24 * * *', '0 0 30 2 *', '5-1 * * * *'].map(
    (cron) => ({ cron }),
  ),
  ...['P', 'PT', '1 fortnight', '-P1D', '15', 'P9999999Y'].map((delay) => ({ delay })),
  { delay: 'P1D', name: 'a> <b' },
  { delay: 'P1D', timezone: 'UTC' },
])('%j is refused', (given) => {
  expect(errorOf(CronGraphParser.build({ name: 'a', statement: 'x', ...given })).code).toMatch(
    /^(?:invalid|unknown)-property$/,
  );
});

test('jobs come back the same from their Turtle, also through a database', async () => {
  const duration = fc.constantFrom('1Day', 'PT24H', 'P1Y2M3W4DT5H6M7.5S', '1 hour 30 min');
  const job = fc.record(
    {
      statement: fc.string({ unit: 'binary' }).map((text) => `x${text}" .`),
      schedule: duration,
      timeout: duration,
      baseTime: fc.constantFrom('2027-01-04', '2027-01-04 02:30+01:00', new Date(1e12)),
      priority: fc.integer({ min: -5, max: 5 }),
      runAfterStartup: fc.boolean(),
      overlap: fc.constant('Allow'),
      graph: fc.constant('urn:graph'),
    },
    { requiredKeys: ['statement', 'schedule'] },
  );
  const property = fc.property(job, (given) => {
    const built = value(CronGraphParser.build({ name: 'urn:job', ...given }));
    const text = value(CronGraphParser.write([built]));
    const database = new Store();
    database.load(text, { format: 'trig' });
    expect([
      value(CronGraphParser.parse(text)),
      value(CronGraphParser.parse(database.match())),
    ]).toEqual([[built], [built]]);
  });
  await fc.assert(property, runs(100));
});

test('settings.conf', () => {
  const text =
    '# cron_graphs=Old\r\nother=1\r\n cron_graphs = A, <urn:b#c> , # two\r\ncron_graphs_recheck=300';
  expect(value(CronGraphParser.parseSettings(text))).toEqual({
    graphs: ['A', 'urn:b#c'],
    recheckMillis: 300_000,
  });
  expect(errorOf(CronGraphParser.parseSettings('\ncron_graphs_recheck=soon')).location).toEqual({
    line: 2,
    value: 'soon',
  });
});
