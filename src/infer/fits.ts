import { fieldFor } from '../model/values/record.js';
import type { Spelling } from '../model/values/spelling.js';
import { branchesOf } from '../model/values/union.js';
import {
  isScalar,
  type RecordType,
  Refusal,
  type ScalarKind,
  type ScalarType,
  type ValueType,
} from '../model/values/value-type.js';
import { observeCell, observeValue } from './observe.js';
import { emptyShape, Seen, type Shape } from './shape.js';

const FLOATING = Seen.Number & ~(Seen.UnsafeLong | Seen.Decimal);
const TIMESTAMP = Seen.Date | Seen.Timestamp | Seen.Instant;

const HELD: Readonly<Record<ScalarKind, number>> = {
  null: 0,
  boolean: Seen.Boolean | Seen.Bit,
  integer: Seen.Bit | Seen.Int,
  decimal: Seen.Number & ~Seen.NotFinite,
  float: Seen.Float | Seen.NotFinite,
  double: FLOATING,
  string: Seen.Text,
  // A shape does not know the symbols, and text holds any that later files add.
  enum: 0,
  uuid: Seen.Text | Seen.Bytes,
  bytes: Seen.Text | Seen.Bytes,
  fixed: Seen.Text | Seen.Bytes,
  date: Seen.Date,
  time: Seen.Time,
  timestamp: TIMESTAMP,
  'local-timestamp': TIMESTAMP,
};

export function finenessOf({ kind, scale = 0 }: ScalarType): number {
  return kind === 'decimal'
    ? 0
    : (scale >= 6 ? Seen.Microseconds : 0) | (scale === 9 ? Seen.Nanoseconds : 0);
}

/** The kinds of a shape's scalars that a type holds unharmed. */
function heldBy(type: ScalarType, shape: Shape): number {
  const { kind, avro, scale = 0 } = type;
  if (kind === 'string' && shape.seen & Seen.Cell) return -1;
  if (
    kind === 'null' ||
    (kind === 'decimal' && (shape.scale > scale || shape.whole > Number(avro.precision) - scale))
  )
    return Seen.Cell;
  const isLong = kind === 'integer' && avro.type === 'long';
  return HELD[kind] | Seen.Cell | Seen.ErrorCell | (isLong ? Seen.Whole : 0) | finenessOf(type);
}

export function scalarsFit(type: ValueType, shape: Shape): boolean {
  const held = branchesOf(type).reduce(
    (all, branch) => all | (isScalar(branch) ? heldBy(branch, shape) : 0),
    0,
  );
  // A cell holds a nested value as JSON, which only reading it can check.
  const isJsonCell = (shape.seen & Seen.Cell) !== 0 && !isScalar(type);
  return isJsonCell || (shape.seen & ~held) === 0;
}

function objectsFit(branches: readonly ValueType[], { members = {}, values }: Shape): boolean {
  const objects = branches.filter(({ kind }) => kind === 'record' || kind === 'map');
  const only = objects[0]!;
  // Several kinds of object are told apart value by value, and a shape has them all in one.
  if (objects.length !== 1) return objects.length > 1;
  if (only.kind === 'map')
    return [...Object.values(members), ...(values ? [values] : [])].every((member) =>
      fits(only.element.type, member),
    );
  return (
    values === undefined &&
    Object.values(members).every((member) => {
      const field = fieldFor(only as RecordType, member.label!);
      return field !== undefined && fits(field.type, member);
    })
  );
}

/** Whether the type holds all that the shape has seen, with no value changed or left out. */
export function fits(type: ValueType, shape: Shape): boolean {
  const branches = branchesOf(type);
  const { items } = shape;
  return (
    scalarsFit(type, shape) &&
    (items === undefined ||
      branches.some((branch) => branch.kind === 'array' && fits(branch.element.type, items))) &&
    ((shape.members ?? shape.values) === undefined || objectsFit(branches, shape))
  );
}

// Under an inferred schema, a value that would have given another type must not be forced into this one.

export function outgrown(): Refusal {
  return new Refusal(
    'This does not fit the inferred schema, which cannot widen in a stream or a replay. Give a schema.',
    'outgrown-schema',
  );
}

export function cellFits(type: ValueType, text: string, spelling: Spelling): boolean {
  return fits(type, observeCell(emptyShape(), text, spelling));
}

export function valueFits(type: ValueType, value: unknown): boolean {
  const shape = emptyShape();
  return !observeValue(shape, value, 1) || fits(type, shape);
}

/** A quick setter changes no value of its type's own form, except that a float's rounds. */
export function fitsIfSetQuickly(type: ValueType, value: unknown): boolean {
  return type.kind !== 'float' && type.matches(value);
}
