/** By tag, so that a polyfill's values count, and a browser without Temporal can load this. */
const TAG = /^Temporal\.(?:Instant|ZonedDateTime|PlainDate|PlainDateTime|PlainTime)$/;

interface TemporalValue {
  readonly [Symbol.toStringTag]?: unknown;
  toInstant?(): TemporalValue;
  toString(options: { calendarName: 'never' }): string;
}

/** The ISO text of a Temporal date or time, which it then stands for. A zoned one gives its instant. */
export function temporalText(value: unknown): string | undefined {
  const given = value as TemporalValue | null | undefined;
  const tag = given?.[Symbol.toStringTag];
  return typeof tag === 'string' && TAG.test(tag)
    ? (given!.toInstant?.() ?? given!).toString({ calendarName: 'never' })
    : undefined;
}

export function isTemporal(value: unknown): boolean {
  return temporalText(value) !== undefined;
}
