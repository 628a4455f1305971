import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import oxigraph from 'oxigraph';
import { onTestFinished } from 'vitest';

/**
 * Oxigraph behind the SPARQL and Graph Store protocols. `intercept(request, carryOut)` may answer
 * in its place with `{ status, headers, body }`, or with 'hang' or 'drop'.
 */
export async function sparqlServer(intercept = (_, carryOut) => carryOut()) {
  const store = new oxigraph.Store();
  const requests = [];

  function carryOut({ kind, body, graph, headers }) {
    if (kind === 'query') return { body: store.query(body, { results_format: headers.accept }) };
    if (kind === 'update') store.update(body);
    else store.load(body, { format: 'ttl', to_graph_name: oxigraph.namedNode(graph) });
    return { status: 204 };
  }

  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming);
    const graph = new URL(incoming.url, 'http://host').searchParams.get('graph');
    const isQuery = incoming.headers['content-type'].includes('form');
    const request = {
      kind: graph ? 'load' : isQuery ? 'query' : 'update',
      body: isQuery ? new URLSearchParams(sent).get('query') : sent,
      bytes: Buffer.byteLength(sent),
      headers: incoming.headers,
      url: incoming.url,
      graph,
    };
    requests.push(request);
    const answer = await (async () => intercept(request, () => carryOut(request)))().catch(
      (error) => ({ status: 400, body: error.message }),
    );
    if (answer === 'drop') incoming.socket.destroy();
    else if (answer !== 'hang')
      response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void (server.closeAllConnections(), server.close()));
  return { store, requests, endpoint: `http://127.0.0.1:${server.address().port}/sparql` };
}
