import { isObject, type JsonObject, nestedRules, slotToJson } from './nested.js';
import { type Field, type RecordType, Refusal, type ValueType } from './value-type.js';

/** Getters of a class count as members, but what every object inherits does not. */
export function memberOf(record: JsonObject, name: string): unknown {
  if (record instanceof Map) return record.get(name);
  return name in Object.prototype && !Object.hasOwn(record, name) ? undefined : record[name];
}

export function entriesOf(object: JsonObject): [string, unknown][] {
  return object instanceof Map
    ? Array.from(object, ([key, value]) => [String(key), value])
    : Object.entries(object);
}

/** A field's value in a record: under its name, or else an alias. */
export function givenValue(record: JsonObject, field: Field): unknown {
  let value = memberOf(record, field.name);
  for (let index = 0; value === undefined && index < field.aliases.length; index++) {
    value = memberOf(record, field.aliases[index]!);
  }
  return value;
}

export function fieldValue(record: JsonObject, field: Field): unknown {
  const value = givenValue(record, field);
  return value === undefined ? field.default : value;
}

const keyIndexes = new WeakMap<readonly Field[], Map<string, Field>>();

/** The field that each key of the input means. A name comes before any alias. */
export function fieldsByKey(fields: readonly Field[]): ReadonlyMap<string, Field> {
  if (!keyIndexes.has(fields)) {
    const aliases = fields.flatMap((field) =>
      field.aliases.map((alias) => [alias, field] as const),
    );
    keyIndexes.set(
      fields,
      new Map([...aliases.reverse(), ...fields.map((field) => [field.name, field] as const)]),
    );
  }
  return keyIndexes.get(fields)!;
}

export function fieldFor({ fields }: RecordType, key: string): Field | undefined {
  return fieldsByKey(fields).get(key);
}

/** The type of a member of a record, a map or an array. */
export function typeAt(type: ValueType, key: string): ValueType | undefined {
  if (type.kind === 'record') return fieldFor(type, key)?.type;
  return 'element' in type ? type.element.type : undefined;
}

/** `fields` is filled after this call, so that a field can refer to its own record. */
export function recordType(name: string, fields: readonly Field[]): RecordType {
  let keys: string[] | undefined;
  return {
    kind: 'record',
    name,
    fields,
    ...nestedRules('an object', isObject, (record, spelling, depth) => {
      keys ??= fields.map(
        (field, index) => `${index === 0 ? '' : ','}${JSON.stringify(field.name)}:`,
      );
      let members = '';
      for (let index = 0; index < fields.length; index++) {
        const field = fields[index]!;
        const json = slotToJson(field, fieldValue(record, field), spelling, depth);
        if (json instanceof Refusal) return json.within(`.${field.name}`);
        members += keys[index]! + json;
      }
      return `{${members}}`;
    }),
  };
}
