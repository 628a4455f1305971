import type { ScalarType, ValueType } from '../model/values/value-type.js';
import { hasNanoseconds } from './dialect.js';

/** A value as a driver takes it. */
export type SqlValue = string | number | Uint8Array | null;

const LENGTH_OF_A_CLOCK = '00:00:00'.length;

/** With all of its fraction, so that the order of the texts is that of the times. */
function paddedTime(canonical: string, { scale = 0, suffix = '' }: ScalarType): string {
  const point = canonical.indexOf(':') - 2 + LENGTH_OF_A_CLOCK;
  return `${canonical.slice(0, point)}.${canonical.slice(point + 1).padEnd(scale, '0')}${suffix}`;
}

/** Turns canonical text into bytes for a binary column, and into text that the database reads exactly for any other. */
export function sqlValueOf(type: ValueType): (canonical: string) => string | Uint8Array {
  switch (type.kind) {
    case 'bytes':
    case 'fixed':
      return (canonical) => type.toValue(canonical) as Uint8Array;
    case 'time':
    case 'timestamp':
    case 'local-timestamp':
      return (canonical) => paddedTime(canonical, type);
    case 'union':
      return (canonical) => type.toJson(canonical);
    default:
      return (canonical) => canonical;
  }
}

/** Whether a plain cell's own text, with the zone after a timestamp, will do in place of `sqlValueOf`. */
export function isCopiedAsIs(type: ValueType): boolean {
  return !['bytes', 'fixed', 'union'].includes(type.kind) && !hasNanoseconds(type);
}
