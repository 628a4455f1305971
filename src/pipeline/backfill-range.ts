import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { LAST_DAY, MILLIS_PER_DAY, MILLIS_PER_HOUR } from '../base/calendar.js';
import { fail, type LakeError } from '../base/errors.js';
import { optionsOf, wholeNumber } from '../base/options.js';
import {
  type DateOrTimestamp,
  dateRule,
  firstMillisOf,
  isDate,
  lastMillisOf,
} from '../model/values/period.js';

export interface CalendarStep {
  readonly months?: number;
  readonly days?: number;
  readonly hours?: number;
}

/** Both ends are included. */
export type BackfillRange =
  | { readonly from: number; readonly to: number; readonly step?: number }
  | { readonly from: DateOrTimestamp; readonly to: DateOrTimestamp; readonly step?: CalendarStep };

const MOST_STEPS = 100_000;

const end = v.union(
  [dateRule, v.pipe(v.number(), v.safeInteger())],
  'must be a whole number, a date or a timestamp.',
);
const amount = v.optional(wholeNumber(1));
const calendarStep = optionsOf<CalendarStep>({ months: amount, days: amount, hours: amount });

export const backfillRange = optionsOf({
  from: end,
  to: end,
  step: v.optional(v.lazy((given) => (typeof given === 'number' ? wholeNumber(1) : calendarStep))),
}) as v.GenericSchema<unknown, BackfillRange>;

interface Scale {
  readonly to: number;
  at(index: number): number;
  show(point: number): string | number;
}

/** Each point is counted from the start, so the 31st stays the 31st after a short month. */
function calendarScale(
  from: DateOrTimestamp,
  to: DateOrTimestamp,
  step: CalendarStep,
): Result<Scale, LakeError> {
  const { months = 0, days = 0, hours = 0 } = step;
  if (months + days + hours === 0)
    return fail('invalid-options', 'The step needs months, days or hours.');
  return firstMillisOf(from).andThen((start) =>
    lastMillisOf(to).map((last): Scale => ({
      to: last,
      at(index) {
        const point = new Date(start);
        const day = point.getUTCDate();
        point.setUTCMonth(point.getUTCMonth() + months * index);
        if (point.getUTCDate() !== day) point.setUTCDate(0);
        return point.getTime() + (days * 24 + hours) * MILLIS_PER_HOUR * index;
      },
      show(point) {
        const text = new Date(point).toISOString();
        return isDate(from) && hours === 0 ? text.slice(0, 10) : text.replace('.000', '');
      },
    })),
  );
}

function scaleOf({ from, to, step }: BackfillRange): Result<Scale, LakeError> {
  if (typeof from !== 'number' && typeof to !== 'number' && typeof step !== 'number')
    return calendarScale(from, to, step ?? { days: 1 });
  if (typeof from === 'number' && typeof to === 'number' && typeof step !== 'object')
    return ok({ to, at: (index) => from + index * (step ?? 1), show: Number });
  return fail(
    'invalid-options',
    'Give numbers for from, to and step; or dates, and a step such as { days: 1 }.',
  );
}

/** Each value of a range, and then the one after the last. */
export function valuesOf(range: BackfillRange): Result<(string | number)[], LakeError> {
  return scaleOf(range).andThen((scale) => {
    if (scale.at(0) > scale.to) return fail('invalid-options', 'The range ends before it starts.');
    if (scale.at(MOST_STEPS) <= scale.to)
      return fail('limit-exceeded', `The range has more than ${MOST_STEPS} steps.`);
    let count = 1;
    while (scale.at(count) <= scale.to) count++;
    if (typeof range.from !== 'number' && !(scale.at(count) <= (LAST_DAY + 1) * MILLIS_PER_DAY))
      return fail('invalid-options', 'The last step ends after the year 9999.');
    return ok(Array.from({ length: count + 1 }, (_, index) => scale.show(scale.at(index))));
  });
}
