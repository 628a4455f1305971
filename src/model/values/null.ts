import { expected, type ScalarType, UNBOUNDED_VARCHAR } from './value-type.js';

/** The type of a column that is null in every row. */
export const nullType: ScalarType = {
  kind: 'null',
  sqlType: UNBOUNDED_VARCHAR,
  avro: { type: 'null' },
  fromText: () => expected('no value'),
  fromValue: () => expected('no value'),
  matches: () => false,
  toJson: () => 'null',
  toValue: () => null,
};
