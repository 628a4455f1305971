import type { ByteBuffer } from '../../base/byte-buffer.js';
import { appendEscaped } from '../../base/escape.js';
import { Piece } from '../../base/piece.js';
import type { Batch } from '../../model/batch.js';
import { NUMBER_KINDS, type ValueType } from '../../model/values/value-type.js';
import type { RecordFiller } from '../objects/record-filler.js';
import type { MemberPlan, RecordPlan } from '../objects/record-plan.js';

/** Appends canonical JSON for the row that a filler has just filled, whose cells start at `firstCell`. */
export type JsonWriter = (firstCell: number, out: ByteBuffer) => void;

const NULL = new Piece('null');
const CLOSE = new Piece('}');
const NOTHING = new Piece('');
const NESTED = ['array', 'map', 'record'];
const BARE = ['boolean', ...NUMBER_KINDS, ...NESTED];

function cellWriter(batch: Batch, column: number, type: ValueType): JsonWriter {
  const { kind, suffix = '' } = type;
  const isBare = BARE.includes(kind);
  const [before, after] = isBare ? [NOTHING, NOTHING] : [new Piece('"'), new Piece(`${suffix}"`)];
  const isNested = NESTED.includes(kind);
  return (firstCell, out) => {
    const cell = firstCell + column;
    if (batch.isNull(cell)) return NULL.appendTo(out);
    const start = batch.start(cell);
    const end = batch.end(cell);
    const isPlain = batch.size(cell) >= 0;
    if (kind === 'union' || (isBare && !isNested && !isPlain))
      return out.appendText(type.toJson(batch.data.text(start, end)));
    before.appendTo(out);
    if (isPlain || isNested) out.appendSpan(batch.data.view, start, end);
    else appendEscaped(batch.data, start, end, out);
    after.appendTo(out);
  };
}

export function memberWriter(
  filler: RecordFiller,
  { first, column, inner }: MemberPlan,
): JsonWriter {
  if (inner === undefined) return cellWriter(filler.batch, first, column!.type);
  const write = recordWriter(filler, inner);
  return (firstCell, out) =>
    inner.enteredIn === filler.serial ? write(firstCell, out) : NULL.appendTo(out);
}

export function recordWriter(filler: RecordFiller, { members }: RecordPlan): JsonWriter {
  const keys = members.map(
    ({ name }, index) => new Piece(`${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
  );
  const writers = members.map((member) => memberWriter(filler, member));
  const close = members.length === 0 ? new Piece('{}') : CLOSE;
  return (firstCell, out) => {
    for (let index = 0; index < writers.length; index++) {
      keys[index]!.appendTo(out);
      writers[index]!(firstCell, out);
    }
    close.appendTo(out);
  };
}
