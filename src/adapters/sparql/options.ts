import * as v from 'valibot';
import { callback, type OptionRules, wholeNumber } from '../../base/options.js';
import { LONGEST_TIMER } from '../../work/timer.js';

export type HeaderValues = Readonly<Record<string, string>>;

export interface EndpointOptions {
  /** Where queries go. */
  readonly endpoint: string | URL;
  /** Where updates go. By default `endpoint`. */
  readonly updateEndpoint?: string | URL;
  /** With it, triples are sent by the Graph Store protocol, which is quicker than updates. */
  readonly graphStoreEndpoint?: string | URL;
  /** Sent with every request. A function is asked before each, and so can renew a token. */
  readonly headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  /** The most bytes in a request's body. Default 1,000,000. */
  readonly maxRequestBytes?: number;
  /** For one request. Default 300,000. */
  readonly timeoutMillis?: number;
  /** How often a request is sent again after a passing failure. Default 4. */
  readonly retries?: number;
  /** For a proxy, a client certificate or another kind of authentication. */
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** The updates that commit a sync take this much, with a long graph name. */
const LEAST_REQUEST_BYTES = 4096;

function isHttpUrl(given: unknown): boolean {
  if (!URL.canParse(String(given))) return false;
  const { protocol, username, password } = new URL(String(given));
  return /^https?:$/.test(protocol) && username + password === '';
}

// These have messages of their own, since the usual ones repeat the value.
const url = v.custom<string | URL>(
  isHttpUrl,
  'must be an http or https URL, without a user or a password. Put credentials in "headers".',
);
const headers = v.custom<EndpointOptions['headers']>(
  (given) => typeof given === 'function' || (typeof given === 'object' && given !== null),
  'must be an object of names and values, or a function that gives one.',
);

export const endpointRules: OptionRules<EndpointOptions> = {
  endpoint: url,
  updateEndpoint: v.optional(url),
  graphStoreEndpoint: v.optional(url),
  headers: v.optional(headers),
  maxRequestBytes: v.optional(wholeNumber(LEAST_REQUEST_BYTES)),
  timeoutMillis: v.optional(v.pipe(wholeNumber(1), v.maxValue(LONGEST_TIMER))),
  retries: v.optional(wholeNumber(0)),
  fetch: v.optional(callback<EndpointOptions['fetch']>()),
};
