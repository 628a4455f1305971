import { err, ok, type Result } from 'neverthrow';
import { fail, LakeError, messageOf } from '../../base/errors.js';
import { contained, type Outcome } from '../../base/results.js';
import { checkSignal } from '../../work/interrupt.js';
import { realTimer } from '../../work/timer.js';
import type { EndpointOptions } from './options.js';

export interface Post {
  readonly url: string | URL;
  readonly contentType: string;
  readonly body: string;
  readonly accept?: string;
  /** If not, it is sent again only after a reply which says that it was not carried out. */
  readonly isRepeatable: boolean;
  readonly signal: AbortSignal | undefined;
}

export interface Reply {
  readonly text: string;
  readonly headers: Headers;
}

/** Why a request failed. Without a status, no reply came. */
interface Failure {
  readonly status?: number;
  readonly text: string;
  readonly retryAfter?: string | null;
}

const FIRST_WAIT_MILLIS = 250;
const LONGEST_WAIT_MILLIS = 30_000;
const LONGEST_SHOWN_REPLY = 300;
const SHORTEST_SECRET = 4;
const NOT_CARRIED_OUT = [408, 429, 503];
const PERHAPS_CARRIED_OUT = [undefined, 502, 504];

function waitBefore(retry: number, { retryAfter }: Failure): number {
  const backOff = Math.min(FIRST_WAIT_MILLIS * 2 ** retry, LONGEST_WAIT_MILLIS);
  const asked = /^\d+$/.test(retryAfter ?? '')
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter ?? '') - Date.now();
  return Math.max(backOff * (0.5 + Math.random() / 2), asked || 0);
}

/** A server or a proxy may repeat what it was sent. */
function withoutSecrets(text: string, url: URL, headers: Headers): string {
  const values = [...headers.values(), ...url.searchParams.values(), url.search.slice(1)];
  const [, basic] =
    /^Basic ((?:[\w+/]{4})*[\w+/]{0,3})/i.exec(headers.get('authorization') ?? '') ?? [];
  const decoded = basic && basic.length % 4 !== 1 && !basic.includes('_') ? atob(basic) : '';
  return [...values, decoded]
    .flatMap((value) => [value, ...value.split(/[ :;=&]+/)])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret), secret.replaceAll('/', '\\/')])
    .sort((a, b) => b.length - a.length)
    .reduce((shown, secret) => shown.replaceAll(secret, '…'), text);
}

function errorOf({ status, text }: Failure, url: URL, headers: Headers): LakeError {
  const isRedirect = status !== undefined && status < 400;
  const said = withoutSecrets(text, url, headers)
    .replace(/<\/?[a-z!][^>:]*>/gi, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_SHOWN_REPLY);
  const advice = isRedirect
    ? 'Redirects are not followed. Give the final address.'
    : status === 401 || status === 403
      ? `Check "headers", and that the user may write any graph under urn:turtlelake:. ${said}`
      : status === 413
        ? 'Lower maxRequestBytes.'
        : said;
  const what = status === undefined ? 'gave no answer' : `answered ${status}`;
  return new LakeError(
    'database-failed',
    `${url.origin}${url.pathname} ${what}. ${advice}`.trim(),
    {
      retryable: [...NOT_CARRIED_OUT, ...PERHAPS_CARRIED_OUT].includes(status),
    },
  );
}

async function headersOf({ headers }: EndpointOptions): Promise<Result<Headers, LakeError>> {
  const given = typeof headers === 'function' ? await headers() : headers;
  try {
    return ok(new Headers(given));
  } catch {
    // What was thrown repeats the value.
    return fail('invalid-options', '"headers" has a name or a value that HTTP does not allow.');
  }
}

async function send(
  { url, contentType, body, accept = '*/*', signal }: Post,
  given: Headers,
  timeoutMillis: number,
  { fetch: request = fetch }: EndpointOptions,
): Promise<Result<Reply, Failure>> {
  const headers = new Headers(given);
  headers.set('content-type', contentType);
  headers.set('accept', accept);
  const timeout = new AbortController();
  const late = new Error(`It took more than timeoutMillis, ${timeoutMillis}.`);
  const timer = setTimeout(() => timeout.abort(late), timeoutMillis);
  try {
    // A redirect would take the headers to another host, or turn the POST into a GET.
    const response = await request(String(url), {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
    });
    const text = await response.text();
    const retryAfter = response.headers.get('retry-after');
    return response.ok
      ? ok({ text, headers: response.headers })
      : err({ status: response.status, text, retryAfter });
  } catch (thrown) {
    return err({ text: messageOf((thrown as Error | undefined)?.cause ?? thrown) });
  } finally {
    clearTimeout(timer);
  }
}

/** No error has a header's value, or the query of a URL, in it. */
export function post(request: Post, options: EndpointOptions): Outcome<Reply> {
  const { retries = 4, timeoutMillis = 300_000 } = options;
  const { signal, isRepeatable } = request;
  return contained(async () => {
    for (let retry = 0; ; retry++) {
      const headers = (await headersOf(options)).andThrough(() => checkSignal(signal));
      if (headers.isErr()) return err(headers.error);
      const sent = await send(request, headers.value, timeoutMillis, options);
      if (sent.isOk()) return ok(sent.value);
      if (signal?.aborted) continue;
      const { status } = sent.error;
      const wait = waitBefore(retry, sent.error);
      const mayRepeat =
        NOT_CARRIED_OUT.includes(status!) || (isRepeatable && PERHAPS_CARRIED_OUT.includes(status));
      if (!mayRepeat || retry === retries || wait > Math.max(timeoutMillis, LONGEST_WAIT_MILLIS))
        return err(errorOf(sent.error, new URL(request.url), headers.value));
      await realTimer.sleep(wait, signal);
    }
  });
}
