import { inspect } from 'node:util';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sparql, sparqlDatabase } from '../../src/adapters/sparql/index.js';
import { toSparqlTriples } from '../../src/rdf/sparql-text.js';
import { BASE, errorOf, runs, schemaOf, value } from '../support/helpers.js';
import { APPEND, DEDUPE, items, memoryStore, pipelineOn } from '../support/pipelines.js';
import { sparqlServer } from '../support/sparql-server.js';

const graph = `${BASE}graph`;
const count = (store, pattern) =>
  Number(
    store.query(`SELECT (COUNT(*) AS ?n) { GRAPH <${graph}> { ${pattern} } }`)[0].get('n').value,
  );
const records = (store) => count(store, `?s a <${BASE}items>`);
const small = (endpoint, more) =>
  sparql({ endpoint, graphStoreEndpoint: endpoint, graph, maxRequestBytes: 4096, ...more });

/** A server that gives these answers first, and a query to it. */
async function ask(answers, options = {}) {
  const left = [...answers];
  const { endpoint, requests } = await sparqlServer((request, carryOut) => {
    const answer = left.shift() ?? carryOut();
    return typeof answer === 'function' ? answer(request) : answer;
  });
  const database = value(
    sparqlDatabase({ ...options, endpoint: endpoint + (options.search ?? ''), search: undefined }),
  );
  return { outcome: await database.select('SELECT * {}'), requests };
}

describe('requests', () => {
  test.each([
    ['turtle', true],
    ['turtle', false],
    ['ntriples', true],
    ['ntriples', false],
  ])(
    'of %s stay within their size, and keep blank nodes whole (Graph Store: %s)',
    async (format, hasGraphStore) => {
      const { store, endpoint, requests } = await sparqlServer();
      const schema = schemaOf({
        name: 'string',
        lines: { type: 'array', items: schemaOf({ sku: 'string' }, {}, 'line') },
      });
      const pipeline = pipelineOn(await memoryStore({ maxFileBytes: 10_000 }), {
        schema,
        rdf: { base: BASE, format },
      });
      value(
        await pipeline.run(
          items(100).map(({ name }) => ({ name, lines: [{ sku: '_:b é\\u' }, { sku: name }] })),
        ),
      );
      value(
        await pipeline.sync(
          small(endpoint, hasGraphStore ? {} : { graphStoreEndpoint: undefined }),
        ),
      );
      expect(Math.max(...requests.map(({ bytes }) => bytes))).toBeLessThanOrEqual(4096);
      expect(requests.some(({ kind }) => kind === 'load')).toBe(hasGraphStore);
      expect(
        count(
          store,
          `?s <${BASE}items#name> ?name ; <${BASE}items#lines> [ <${BASE}items_lines#sku> ?name ]`,
        ),
      ).toBe(100);
    },
  );

  test('a record that fits in none is named', async () => {
    const { endpoint } = await sparqlServer();
    const pipeline = pipelineOn(await memoryStore());
    value(await pipeline.run([{ id: 7, name: 'x'.repeat(5000) }]));
    expect(errorOf(await pipeline.sync(small(endpoint))).message).toMatch(
      /s:7 takes 50\d\d bytes.*maxRequestBytes/,
    );
  });

  test('a string means the same whether or not a server expands \\u first', async () => {
    const pieces = fc.array(
      fc.constantFrom('\\', 'u', 'U', '0022', '005C', '"', '\u0001', ' -9223372036854775808 '),
    );
    const property = fc.property(pieces, (all) => {
      const written = toSparqlTriples(JSON.stringify(all.join('')));
      const expanded = written.replace(/\\u([\da-f]{4})/gi, (_, hex) =>
        String.fromCharCode(parseInt(hex, 16)),
      );
      expect(JSON.parse(written)).toBe(all.join(''));
      expect(JSON.parse(expanded.replaceAll('\u0001', '\\u0001'))).toBe(all.join(''));
    });
    await fc.assert(property, runs(500));
  });
});

describe('what readers see', () => {
  test.each([
    ['a full refresh', {}],
    ['a change', { ...DEDUPE, deleteMissing: true }],
  ])('during %s of many requests, the old graph or the new', async (_, definition) => {
    const seen = new Set();
    const { store, endpoint, requests } = await sparqlServer((__, carryOut) => {
      seen.add(count(store, '?s ?p ?o'));
      return carryOut();
    });
    const pipeline = pipelineOn(await memoryStore(), definition);
    for (const batch of [items(600), items(900, 300)])
      value(await pipeline.run(batch).andThen(() => pipeline.sync(small(endpoint))));
    expect(requests.filter(({ kind }) => kind === 'load').length).toBeGreaterThan(10);
    expect([...seen]).toEqual([0, 1800, 2700]);
  });

  test('after a 401 on the second request of a load, the old graph', async () => {
    let loadsLeft = Infinity;
    const { store, endpoint } = await sparqlServer(({ kind }, carryOut) =>
      kind === 'load' && loadsLeft-- === 0 ? { status: 401 } : carryOut(),
    );
    const pipeline = pipelineOn(await memoryStore());
    value(await pipeline.run(items(5)).andThen(() => pipeline.sync(small(endpoint))));
    const before = store.size;
    loadsLeft = 1;
    const error = errorOf(
      await pipeline.run(items(600)).andThen(() => pipeline.sync(small(endpoint))),
    );
    expect(error).toMatchObject({
      code: 'database-failed',
      retryable: false,
      message: expect.stringContaining('401'),
    });
    expect([records(store), store.size]).toEqual([5, before]);
  });

  test.each(['load', 'update'])(
    'the old graph, if a server accepts a %s and drops it',
    async (dropped) => {
      let drops = false;
      const { store, endpoint } = await sparqlServer(({ kind }, carryOut) =>
        drops && kind === dropped ? { status: 200 } : carryOut(),
      );
      const pipeline = pipelineOn(await memoryStore());
      value(await pipeline.run(items(5)).andThen(() => pipeline.sync(small(endpoint))));
      drops = true;
      expect(
        errorOf(await pipeline.run(items(6)).andThen(() => pipeline.sync(small(endpoint)))).message,
      ).toContain('a query does not show it');
      expect(records(store)).toBe(5);
    },
  );

  test.each([
    ['load', 'database-failed'],
    ['update', 'ok'],
  ])(
    'each blank node once, although the reply to each %s is lost at first',
    async (lost, firstOutcome) => {
      const answered = new Set();
      const { store, endpoint } = await sparqlServer(({ kind, body }, carryOut) => {
        const answer = carryOut();
        return kind === lost && answered.size < answered.add(body).size ? 'drop' : answer;
      });
      const pipeline = pipelineOn(await memoryStore(), { ...APPEND, rdf: { base: BASE } });
      value(await pipeline.run(items(3)));
      expect(
        (await pipeline.sync(small(endpoint))).match(
          () => 'ok',
          ({ code }) => code,
        ),
      ).toBe(firstOutcome);
      value(await pipeline.sync(small(endpoint)));
      expect(records(store)).toBe(3);
    },
  );

  test('the newer run, if a slow writer of an older one is overtaken', async () => {
    let overtake;
    const { store, endpoint } = await sparqlServer(async ({ body }, carryOut) => {
      if (body.includes('?s2')) await [overtake, (overtake = undefined)][0]?.();
      return carryOut();
    });
    const pipeline = pipelineOn(await memoryStore());
    value(await pipeline.run(items(5)));
    overtake = () => pipeline.run(items(8)).andThen(() => pipeline.sync(small(endpoint)));
    expect(value(await pipeline.sync(small(endpoint)))).toMatchObject({ sequence: 2, applied: [] });
    expect(records(store)).toBe(8);
  });
});

describe('failures', () => {
  test('passing ones are retried, with new headers each time', async () => {
    let number = 0;
    const headers = async () => ({ authorization: `Bearer ${++number}` });
    const { outcome, requests } = await ask([{ status: 502 }, 'drop', 'hang'], {
      timeoutMillis: 500,
      headers,
    });
    expect(value(outcome)).toEqual([{}]);
    expect(requests.map((request) => request.headers.authorization.at(-1))).toEqual([
      '1',
      '2',
      '3',
      '4',
    ]);
  });

  test.each([() => '1', () => new Date(Date.now() + 2000).toUTCString()])(
    'Retry-After is waited for: %s',
    async (after) => {
      const startedAt = Date.now();
      const answer = () =>
        Date.now() - startedAt < 900
          ? { status: 429, headers: { 'retry-after': after() } }
          : { status: 400 };
      const { requests } = await ask([answer, answer, answer]);
      expect(requests).toHaveLength(2);
    },
  );

  test.each([
    [{ status: 503 }, 2, true, /answered 503/],
    [{ status: 503, headers: { 'retry-after': '86400' } }, 1, true, /answered 503/],
    ['hang', 2, true, /timeoutMillis/],
    [{ status: 400, body: '<h1>Bad</h1> syntax' }, 1, false, /answered 400\. Bad syntax$/],
    [{ status: 413 }, 1, false, /maxRequestBytes/],
    [{ status: 307, headers: { location: '/other' } }, 1, false, /Redirects/],
    [{ body: '<html>' }, 1, false, /not SPARQL results/],
  ])('%j ends after %i', async (answer, sent, retryable, message) => {
    const { outcome, requests } = await ask([answer, answer, answer], {
      retries: 1,
      timeoutMillis: 500,
    });
    expect(errorOf(outcome)).toMatchObject({
      code: 'database-failed',
      retryable,
      message: expect.stringMatching(message),
    });
    expect(requests).toHaveLength(sent);
  });

  test('a signal ends a request, and a wait', async () => {
    for (const answer of ['hang', { status: 429, headers: { 'retry-after': '200' } }]) {
      const { endpoint } = await sparqlServer(() => answer);
      const pipeline = pipelineOn(await memoryStore());
      value(await pipeline.run(items(1)));
      expect(
        errorOf(await pipeline.sync(small(endpoint), { signal: AbortSignal.timeout(50) })).code,
      ).toBe('cancelled');
    }
  });

  test('no error has a credential in it', async () => {
    const basic = btoa('admin:s3cret-password');
    const echo = ({ headers, url }) => ({
      status: 403,
      body: `${url} ${headers['x-key']} ${headers.authorization} ${atob(basic)} ${encodeURIComponent(headers['x-key'])}`,
    });
    const headers = { 'X-Key': 's3cret/key', Authorization: `Basic ${basic}` };
    const errors = [
      errorOf((await ask([echo], { headers, search: '?token=s3cret%2Btoken' })).outcome),
      errorOf((await ask([], { headers: { authorization: 's3cret\nx' } })).outcome),
      errorOf(sparqlDatabase({ endpoint: 'http://admin:s3cret@127.0.0.1/' })),
      errorOf(
        sparqlDatabase({
          endpoint: 'http://127.0.0.1/',
          headers: 'Bearer s3cret',
          password: 's3cret',
        }),
      ),
    ];
    expect(errors[0].message).toContain('403');
    expect(inspect(errors, { depth: 9 })).not.toMatch(new RegExp(`s3cret|${basic.slice(0, 12)}`));
  });
});
