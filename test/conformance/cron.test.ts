import { Store } from 'oxigraph';
import { expect, test } from 'vitest';
import { allowedFolders } from '../../src/adapters/node/index.js';
import { oxigraphDatabase } from '../../src/adapters/oxigraph/index.js';
import { CronGraphParser } from '../../src/index.js';
import { errorOf, value } from '../support/helpers.js';
import { DAY, HOUR, ManualClock, started } from '../support/schedulers.js';
import { dataPath, dataText } from './data.js';

test("the vendor's cron graph parses as it is printed", () => {
  expect(value(CronGraphParser.parse(dataText('vendor-examples/cron1.ttl')))).toEqual([
    {
      name: 'job1',
      baseTime: '2020-04-07T11:32:00',
      schedule: 'P1D',
      errorPolicy: 'AbortDatabase',
      retryInterval: 'PT1H',
      retryCount: 23,
      statement: 'REFRESH VIEW <testView1>',
    },
    {
      name: 'job2',
      baseTime: '2020-07-08T00:00:00',
      schedule: 'P1D',
      errorPolicy: 'Ignore',
      statement: 'REFRESH VIEW <testView2>',
    },
  ]);
});

test('it runs for a year in Oxigraph, through outages, until one outlasts its 23 retries', async () => {
  const graphs = new Store();
  const clock = new ManualClock('2027-01-01T00:00:01Z');
  let outage = [];
  const query = (text, options) => {
    if (text.includes('<today>') && clock.now() >= outage[0] && clock.now() < outage[1])
      throw new Error('An outage.');
    return graphs.query(text, options);
  };
  const view = 'CONSTRUCT { <today> <is> ?day } WHERE { <clock> <day> ?day }';
  const path = dataPath('vendor-examples/cron1.ttl');
  const { scheduler, events, pass } = await started({
    clock,
    ...value(
      CronGraphParser.parseSettings(
        'cron_graphs=CronGraph1, CronGraph2\ncron_graphs_recheck=14400',
      ),
    ),
    database: oxigraphDatabase({
      query,
      update: (text) => graphs.update(text),
      load: (...given) => graphs.load(...given),
    }),
    files: allowedFolders([dataPath('vendor-examples')]),
    views: { testView1: view, testView2: view },
    jobs: [
      {
        name: 'install',
        schedule: 'P100Y',
        runAfterStartup: true,
        statement: `LOAD <file:${path}> INTO GRAPH <CronGraph1>`,
      },
    ],
  });
  const count = (job, kind) =>
    events.filter((event) => event.job === job && event.kind === kind).length;

  // The 23rd retry of 1 March is at 10:32 the next day.
  outage = [Date.parse('2027-03-01T11:00Z'), Date.parse('2027-03-02T10:00Z')];
  for (let day = 1; day <= 365; day++) {
    graphs.update(`BASE <turtlelake:/> CLEAR DEFAULT; INSERT DATA { <clock> <day> ${day} }`);
    await pass(DAY);
  }
  expect(['success', 'failure', 'retry'].map((kind) => count('job1', kind))).toEqual([365, 23, 23]);
  expect(['success', 'failure', 'retry'].map((kind) => count('job2', kind))).toEqual([364, 1, 0]);
  expect(
    graphs
      .query('SELECT ?day { GRAPH <turtlelake:/testView1> { ?s ?p ?day } }')
      .map((row) => row.get('day').value),
  ).toEqual(['365']);

  outage = [clock.now(), Infinity];
  await pass(DAY + 12 * HOUR);
  expect(errorOf(await scheduler.stopped())).toMatchObject({
    code: 'scheduler-aborted',
    location: { job: 'job1' },
  });
  expect([count('job1', 'retry'), clock.timers.size]).toEqual([46, 0]);
  expect(events.at(-1)).toMatchObject({
    kind: 'abort',
    time: '2028-01-02T10:32:00.000Z',
    attempt: 24,
  });
});
