import { expect, test } from 'vitest';
import { dateOfDay, dayOfDate, FIRST_DAY, isRealDate, LAST_DAY } from '../../src/base/calendar.js';

test('every day from the year 1 to 9999 agrees with Date', () => {
  const wrong = [];
  for (let day = FIRST_DAY; day <= LAST_DAY; day++) {
    const date = new Date(day * 86_400_000);
    const parts = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    const isLastOfMonth = new Date((day + 1) * 86_400_000).getUTCDate() === 1;
    const agrees =
      dayOfDate(...parts) === day &&
      dateOfDay(day) === parts[0] * 10_000 + parts[1] * 100 + parts[2] &&
      isRealDate(...parts) &&
      isRealDate(parts[0], parts[1], parts[2] + 1) !== isLastOfMonth;
    if (!agrees) wrong.push(day);
  }
  expect(wrong).toEqual([]);
  expect([dateOfDay(FIRST_DAY), dateOfDay(LAST_DAY)]).toEqual([10_101, 99_991_231]);
});
