import { fieldFor } from '../../model/values/record.js';
import { branchesOf } from '../../model/values/union.js';
import { isScalar, type RecordType, type ValueType } from '../../model/values/value-type.js';
import { FORMS } from './cursor.js';
import type { WireRecord, WireType } from './wire-type.js';

/** The reader's field that is left over and has this name but for its case, as warehouses export names. */
function inOtherCase(name: string, file: WireRecord, reader: RecordType): string | undefined {
  const isAlike = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  const field = reader.fields.find((one) => [one.name, ...one.aliases].some(isAlike));
  const hasRival = ([other]: WireRecord['fields'][number]): boolean =>
    other !== name && (isAlike(other) || fieldFor(reader, other) === field);
  return field && !file.fields.some(hasRival) ? field.name : undefined;
}

/**
 * Applies the two rules of Avro's schema resolution that change how bytes are read: a string and
 * bytes stand for each other, and an enum's unknown symbol is the reader's default. Columns
 * take care of the others, as they do for any format.
 */
export function resolve(file: WireRecord, reader: ValueType): WireRecord {
  const records = new Map<WireRecord, Map<unknown, WireRecord>>();

  function against(wire: WireType, type: ValueType | undefined): WireType {
    const branches = type ? branchesOf(type) : [];
    const wanted = (kind: string): ValueType | undefined =>
      branches.find((branch) => branch.kind === kind);
    const match = wire.kind === 'scalar' ? undefined : wanted(wire.kind);
    switch (wire.kind) {
      case 'scalar': {
        const own = wire.type.kind;
        const other = wanted(own)
          ? undefined
          : own === 'string'
            ? wanted('bytes')
            : own === 'bytes'
              ? wanted('string')
              : undefined;
        return other && isScalar(other) ? { ...wire, form: FORMS[other.kind]!, type: other } : wire;
      }
      case 'enum': {
        const { symbols = [], default: fallback } = (
          match && isScalar(match) ? match.avro : {}
        ) as { symbols?: string[]; default?: string };
        return {
          ...wire,
          symbols: wire.symbols.map((symbol) =>
            symbols.includes(symbol) ? symbol : (fallback ?? symbol),
          ),
        };
      }
      case 'union':
        return { ...wire, branches: wire.branches.map((branch) => against(branch, type)) };
      case 'array':
      case 'map':
        return match && 'element' in match
          ? { ...wire, element: against(wire.element, match.element.type) }
          : wire;
      case 'record': {
        if (match?.kind !== 'record') return wire;
        const done = records.get(wire) ?? new Map<unknown, WireRecord>();
        if (done.has(match.fields)) return done.get(match.fields)!;
        const fields: [string, WireType][] = [];
        records.set(wire, done.set(match.fields, { kind: 'record', fields }));
        for (const [given, field] of wire.fields) {
          const name = fieldFor(match, given) ? given : (inOtherCase(given, wire, match) ?? given);
          fields.push([name, against(field, fieldFor(match, name)?.type)]);
        }
        return done.get(match.fields)!;
      }
    }
  }

  return against(file, reader) as WireRecord;
}
