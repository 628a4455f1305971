import { Byte } from '../../base/bytes.js';
import { quickCount } from '../../model/values/quick-timestamp.js';
import type { Spelling } from '../../model/values/spelling.js';
import { NUMBER_KINDS, type SpanReader, type ValueType } from '../../model/values/value-type.js';
import { dateRespeller, timestampRespeller } from './respell-date.js';
import { numberRespeller, type Respell } from './respell-number.js';

const LONGEST_RESPELLED = 64;

function respellerOf(
  { kind }: ValueType,
  spelling: Spelling,
  isInferred: boolean,
): Respell | undefined {
  if (NUMBER_KINDS.includes(kind)) return numberRespeller(spelling, kind === 'integer');
  if (kind === 'date') return dateRespeller(spelling, !isInferred);
  return kind.endsWith('timestamp') ? timestampRespeller(spelling) : undefined;
}

/**
 * For the spellings of whole countries and programs, such as 1.234,5 and 3/5/2024 9:30 AM. A quick
 * reader cannot tell where those end, so it gets a copy in the standard spelling.
 */
export function respelledReader(
  type: ValueType,
  spelling: Spelling,
  isInferred: boolean,
): SpanReader | undefined {
  const respell = respellerOf(type, spelling, isInferred);
  if (respell === undefined) return undefined;
  const read = type.quickReader!({ ...spelling, decimalSeparator: '.' })!;
  const readCount = isInferred ? undefined : quickCount(type);
  return (batch, start, end, cell) => {
    if (end - start > LONGEST_RESPELLED) return false;
    const { data } = batch;
    // The reader may make a copy of its own.
    data.reserve(4 * LONGEST_RESPELLED);
    const copy = data.length;
    const stop = respell(data, start, end);
    if (stop < 0) return readCount?.(batch, start, cell) === end;
    data.bytes[stop] = Byte.LineFeed;
    data.length = stop + 1;
    return read(batch, copy, cell) === stop;
  };
}
