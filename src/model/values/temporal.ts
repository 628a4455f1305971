/** By tag, so that a polyfill's values count, and a browser without Temporal can load this. */
const TAG = /^Temporal\.(?:Instant|ZonedDateTime|PlainDate|PlainDateTime|PlainTime)$/;

interface TemporalValue {
  readonly [Symbol.toStringTag]: `Temporal.${string}`;
  toInstant?(): TemporalValue;
  toString(options: { calendarName: 'never' }): string;
}

export function isTemporal(value: unknown): value is TemporalValue {
  const tag = (value as TemporalValue | null | undefined)?.[Symbol.toStringTag];
  return typeof tag === 'string' && TAG.test(tag);
}

/** The ISO text of a Temporal date or time, which it then stands for. A zoned one gives its instant. */
export function temporalText(value: unknown): string | undefined {
  return isTemporal(value)
    ? (value.toInstant?.() ?? value).toString({ calendarName: 'never' })
    : undefined;
}
