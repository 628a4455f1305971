import { Byte, skipDigits } from '../../base/bytes.js';
import { dateOfDay, dayOfDate, isRealDate } from '../../base/calendar.js';

// ISO 8601 dates and times as bytes, for the quick readers.

export const enum IsoLength {
  Date = 10,
  Clock = 8,
}

/** The two digits at `at` as a number, or something negative if they are not digits. */
export function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at]! - Byte.Zero;
  const ones = bytes[at + 1]! - Byte.Zero;
  return (tens * 10 + ones) | ((tens | ones | (9 - tens) | (9 - ones)) & -0x4000);
}

function yearAt(bytes: Uint8Array, at: number): number {
  const years = twoDigits(bytes, at + 2);
  return years < 0 ? -1 : twoDigits(bytes, at) * 100 + years;
}

export function isDateAt(bytes: Uint8Array, at: number): boolean {
  return (
    bytes[at + 4] === Byte.Minus &&
    bytes[at + 7] === Byte.Minus &&
    isRealDate(yearAt(bytes, at), twoDigits(bytes, at + 5), twoDigits(bytes, at + 8))
  );
}

/** For digits that have been checked. */
function pairAt(bytes: Uint8Array, at: number): number {
  return (Math.imul(bytes[at]!, 10) + bytes[(at + 1) | 0]! - 11 * Byte.Zero) | 0;
}

/** Days since 1970 of a date that `isDateAt` accepts. */
export function dayAt(bytes: Uint8Array, at: number): number {
  const year = (Math.imul(pairAt(bytes, at), 100) + pairAt(bytes, (at + 2) | 0)) | 0;
  return dayOfDate(year, pairAt(bytes, (at + 5) | 0), pairAt(bytes, (at + 8) | 0));
}

/** The seconds since midnight of a clock in canonical text. */
export function clockAt(bytes: Uint8Array, at: number): number {
  const minutes = (Math.imul(pairAt(bytes, at), 60) + pairAt(bytes, (at + 3) | 0)) | 0;
  return (Math.imul(minutes, 60) + pairAt(bytes, (at + 6) | 0)) | 0;
}

/** The seconds since midnight of `hh:mm:ss`, or -1. */
export function secondsAt(bytes: Uint8Array, at: number): number {
  const hour = twoDigits(bytes, at);
  const minute = twoDigits(bytes, at + 3);
  const second = twoDigits(bytes, at + 6);
  if (bytes[at + 2] !== Byte.Colon || bytes[at + 5] !== Byte.Colon) return -1;
  if ((hour | minute | second | (23 - hour) | (59 - minute) | (59 - second)) < 0) return -1;
  return hour * 3600 + minute * 60 + second;
}

/** The position after the fraction of a second at `at`, if there is one. */
export function skipFraction(bytes: Uint8Array, view: DataView, at: number): number {
  if (bytes[at] !== Byte.Dot) return at;
  const end = skipDigits(view, at + 1);
  return end === at + 1 ? at : end;
}

/** The end of that fraction without its trailing zeros, or -1 if more than `digits` remain. */
export function trimFraction(
  bytes: Uint8Array,
  start: number,
  next: number,
  digits: number,
): number {
  let end = next;
  while (end > start && bytes[end - 1]! <= Byte.Zero) end--;
  return end - start > digits + 1 ? -1 : end;
}

function writeTwoDigits(bytes: Uint8Array, at: number, value: number): void {
  const tens = (value / 10) | 0;
  bytes[at] = Byte.Zero + tens;
  bytes[at + 1] = Byte.Zero + value - tens * 10;
}

export function writeDate(bytes: Uint8Array, at: number, day: number): void {
  const date = dateOfDay(day);
  writeTwoDigits(bytes, at, (date / 1_000_000) | 0);
  writeTwoDigits(bytes, at + 2, ((date / 10_000) | 0) % 100);
  writeTwoDigits(bytes, at + 5, ((date / 100) | 0) % 100);
  writeTwoDigits(bytes, at + 8, date % 100);
  bytes[at + 4] = bytes[at + 7] = Byte.Minus;
}

export function writeClock(bytes: Uint8Array, at: number, seconds: number): void {
  writeTwoDigits(bytes, at, (seconds / 3600) | 0);
  writeTwoDigits(bytes, at + 3, ((seconds / 60) | 0) % 60);
  writeTwoDigits(bytes, at + 6, seconds % 60);
  bytes[at + 2] = bytes[at + 5] = Byte.Colon;
}
