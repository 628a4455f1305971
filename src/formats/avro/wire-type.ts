import { fixedType } from '../../model/values/binary.js';
import { isObject, type JsonObject } from '../../model/values/nested.js';
import { Refusal, type ScalarType } from '../../model/values/value-type.js';
import { PRIMITIVES, refineType } from '../../table/primitive-types.js';
import { type Form, FORMS } from './cursor.js';

/** A type as a file's schema lays it out in bytes. A table's types leave such things open. */
export type WireType =
  | {
      readonly kind: 'scalar';
      readonly form: Form;
      readonly size: number;
      readonly type: ScalarType;
    }
  | { readonly kind: 'enum'; readonly symbols: readonly string[] }
  | { readonly kind: 'array' | 'map'; readonly element: WireType }
  | { readonly kind: 'union'; readonly branches: readonly WireType[] }
  | WireRecord;

export interface WireRecord {
  readonly kind: 'record';
  readonly fields: readonly (readonly [name: string, type: WireType])[];
}

/** Takes a schema that `parseSchema` has accepted. Undefined if it is in a form that has no bytes. */
export function wireTypeOf(schema: object): WireRecord | undefined {
  const named = new Map<string, WireType>();
  let isStandard = true;

  function read(given: unknown, outerSpace: string): WireType {
    if (Array.isArray(given))
      return { kind: 'union', branches: given.map((branch) => read(branch, outerSpace)) };
    const node: JsonObject = isObject(given) ? given : { type: given };
    if (typeof node.type !== 'string') return read(node.type, outerSpace);
    const { type, name, namespace, size, fields, symbols } = node;
    const space = typeof namespace === 'string' ? namespace : outerSpace;
    const fullName =
      typeof name !== 'string' || name.includes('.') || space === ''
        ? String(name)
        : `${space}.${name}`;
    const define = <T extends WireType>(wire: T): T => (named.set(fullName, wire), wire);
    const scalar = (base: ScalarType): WireType => {
      const refined = refineType(base, type === 'int' ? { ...node, size: undefined } : node);
      return {
        kind: 'scalar',
        form: FORMS[type]!,
        size: Number(size) | 0,
        type: refined instanceof Refusal ? base : refined,
      };
    };

    if ((type === 'record' || type === 'error') && Array.isArray(fields)) {
      const members: [string, WireType][] = [];
      const record = define({ kind: 'record', fields: members });
      const inner = fullName.slice(0, Math.max(0, fullName.lastIndexOf('.')));
      for (const field of fields as JsonObject[]) {
        // A logical type on the field, as the vendor has it, tells what the bytes mean too.
        const isLoose = typeof field.type === 'string' && PRIMITIVES.has(field.type);
        members.push([String(field.name), read(isLoose ? field : field.type, inner)]);
      }
      return record;
    }
    if (type === 'enum' && symbols) return define({ kind: 'enum', symbols: symbols as string[] });
    if (type === 'fixed' && size !== undefined) return define(scalar(fixedType(Number(size))));
    if ((type === 'array' && node.items) || (type === 'map' && node.values))
      return { kind: type, element: read(node.items ?? node.values, outerSpace) };
    const primitive = PRIMITIVES.get(type);
    const found = primitive
      ? scalar(primitive)
      : (named.get(`${outerSpace}.${type}`) ?? named.get(type));
    isStandard &&= found !== undefined;
    return found ?? { kind: 'union', branches: [] };
  }

  const record = read(schema, '') as WireRecord;
  return isStandard ? record : undefined;
}
