import type { Result } from 'neverthrow';
import { fail, LakeError, messageOf, okUnlessMistaken, quote } from '../base/errors.js';
import { MAX_NESTING } from '../base/limits.js';
import { suggest } from '../base/suggest.js';
import { arrayType } from '../model/values/array.js';
import { fixedType } from '../model/values/binary.js';
import { enumType } from '../model/values/enum.js';
import { mapType } from '../model/values/map.js';
import { withMaxLength } from '../model/values/max-length.js';
import { isObject, type JsonObject } from '../model/values/nested.js';
import { nullType } from '../model/values/null.js';
import { recordType } from '../model/values/record.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { MAX_BRANCHES, unionType } from '../model/values/union.js';
import {
  type Field,
  type RecordType,
  Refusal,
  type ScalarType,
  type Slot,
  type ValueType,
} from '../model/values/value-type.js';
import { isWholeNumber, LOGICAL_TYPES, PRIMITIVES, refineType } from './primitive-types.js';

/** An Avro schema as parsed JSON or as JSON text. */
export type AvroSchema = object | string;

export interface ParsedSchema {
  readonly record: RecordType;
  readonly tableName: string;
}

/** Where in the schema the parser is. */
interface Place {
  readonly field: string;
  readonly namespace: string;
  readonly depth: number;
}

const MOST_MISTAKES = 100;
const COMPLEX_TYPES = ['record', 'error', 'enum', 'array', 'map', 'fixed'];
/** The vendor's form puts these on the field. Standard Avro has them on the type. */
const TYPE_ATTRIBUTES = ['logicalType', 'precision', 'scale', 'size', 'maxLength'];

function isText(value: unknown): value is string {
  return typeof value === 'string' && value.isWellFormed();
}

function isName(value: unknown): value is string {
  return isText(value) && value.trim() !== '';
}

/** Drops a branch whose every value another branch holds, so that int or long is one BIGINT. */
function withoutNarrower(branches: readonly ValueType[]): ValueType[] {
  const has = (name: string): boolean => branches.includes(PRIMITIVES.get(name)!);
  const narrower = [
    has('double') && 'float',
    branches.length === 2 && (has('long') || has('double')) && 'int',
  ];
  return branches.filter(
    (branch) => !narrower.some((name) => name && branch === PRIMITIVES.get(name)),
  );
}

/** Avro writes a default of bytes as a string with one character for each byte. */
function defaultOf(type: ValueType, given: unknown): unknown {
  return typeof given === 'string' && ['bytes', 'fixed', 'decimal'].includes(type.kind)
    ? Uint8Array.from(given, (char) => char.charCodeAt(0))
    : (given ?? undefined);
}

class SchemaParser {
  readonly mistakes: LakeError[] = [];
  private readonly named = new Map<string, ValueType>();
  private readonly withDefaults: [Field, Place][] = [];

  top(node: unknown): ValueType {
    const { type } = this.slot(node, {}, { field: '', namespace: '', depth: 0 });
    // A default may be of a record that was still being read when its field was.
    for (const [field, place] of this.mistakes.length === 0 ? this.withDefaults : []) {
      const checked = field.type.fromValue(field.default, STANDARD_SPELLING, 0);
      if (checked instanceof Refusal)
        this.mistake(place, `The default does not fit. ${checked.reason}`);
    }
    return type;
  }

  private mistake({ field }: Place, reason: string): ValueType {
    this.mistakes.push(
      new LakeError('invalid-schema', field ? `Field ${quote(field)}: ${reason}` : reason),
    );
    return nullType;
  }

  private slot(node: unknown, attributes: JsonObject, outer: Place): Slot {
    const place = { ...outer, depth: outer.depth + 1 };
    // An object that holds itself would otherwise give mistakes without end.
    if (this.mistakes.length >= MOST_MISTAKES) return { type: nullType, nullable: true };
    if (place.depth > MAX_NESTING) {
      return {
        type: this.mistake(place, `The schema is nested more than ${MAX_NESTING} levels deep.`),
        nullable: true,
      };
    }
    if (isObject(node) && typeof node.type === 'object')
      return this.slot(node.type, { ...attributes, ...node }, place);
    const all = (Array.isArray(node) ? node : [node]).map((branch) =>
      this.type(branch, attributes, place),
    );
    const branches = withoutNarrower(all.filter((branch) => branch.kind !== 'null'));
    if (all.length === 0 || branches.length > MAX_BRANCHES) {
      this.mistake(place, `A union needs from 1 to ${MAX_BRANCHES} types.`);
    }
    const type = branches.length > 1 ? unionType(branches) : (branches[0] ?? nullType);
    return { type, nullable: all.some((branch) => branch.kind === 'null') };
  }

  private type(given: unknown, attributes: JsonObject, place: Place): ValueType {
    if (Array.isArray(given)) return this.mistake(place, 'A union cannot hold another union.');
    const node: JsonObject = { ...attributes, ...(isObject(given) ? given : { type: given }) };
    const type = this.unboundedType(node, place);
    if (node.maxLength === undefined || type.kind === 'null') return type;
    return isWholeNumber(node.maxLength, 1)
      ? withMaxLength(type, node.maxLength)
      : this.mistake(place, 'maxLength must be a whole number of at least 1.');
  }

  private unboundedType(node: JsonObject, place: Place): ValueType {
    const { type, symbols, size } = node;
    switch (type) {
      case 'record':
      case 'error':
        return this.record(node, place);
      case 'array':
      case 'map': {
        const key = type === 'array' ? 'items' : 'values';
        if (node[key] === undefined) return this.mistake(place, `The ${type} needs "${key}".`);
        return (type === 'array' ? arrayType : mapType)(this.slot(node[key], {}, place));
      }
      case 'enum':
        return Array.isArray(symbols) &&
          symbols.every(isName) &&
          new Set(symbols).size === symbols.length
          ? this.define(
              node,
              enumType(
                symbols,
                symbols.find((symbol) => symbol === node.default),
              ),
              place,
            )
          : this.mistake(place, 'An enum needs "symbols": a list of different names.');
      case 'fixed':
        return isWholeNumber(size, 0)
          ? this.define(node, this.refined(fixedType(size), node, place), place)
          : this.mistake(place, 'A fixed needs "size": its number of bytes.');
    }
    if (typeof type !== 'string') {
      return this.mistake(place, 'The type must be a name in quotes, an object or a list.');
    }
    const primitive = PRIMITIVES.get(type);
    if (primitive) return this.refined(primitive, node, place);
    return (
      this.named.get(`${place.namespace}.${type}`) ??
      this.named.get(type) ??
      this.unknown(type, place)
    );
  }

  private unknown(name: string, place: Place): ValueType {
    const carrier = name === 'decimal' ? 'bytes' : LOGICAL_TYPES.get(name)?.on[0];
    const advice = carrier
      ? `Write { "type": "${carrier}", "logicalType": "${name}" }.`
      : suggest(name, [...PRIMITIVES.keys(), ...COMPLEX_TYPES, ...this.named.keys()]);
    return this.mistake(place, `There is no type ${quote(name)}. ${advice}`);
  }

  private refined(base: ScalarType, node: JsonObject, place: Place): ValueType {
    const type = refineType(base, node);
    return type instanceof Refusal ? this.mistake(place, type.reason) : type;
  }

  private fullName({ name, namespace }: JsonObject, place: Place): string {
    if (!isName(name)) return `${place.namespace}.`;
    const space = typeof namespace === 'string' ? namespace : place.namespace;
    return name.includes('.') || space === '' ? name : `${space}.${name}`;
  }

  private define<T extends ValueType>(node: JsonObject, type: T, place: Place): T {
    if (!isName(node.name)) return type;
    const name = this.fullName(node, place);
    if (this.named.has(name)) {
      this.mistake(
        place,
        `The type ${quote(name)} is defined twice. Give only its name the second time.`,
      );
    }
    this.named.set(name, type);
    return type;
  }

  private record(node: JsonObject, place: Place): ValueType {
    if (!Array.isArray(node.fields)) return this.mistake(place, 'A record needs "fields": a list.');
    const name = this.fullName(node, place);
    const dot = name.lastIndexOf('.');
    const fields: Field[] = [];
    const record = this.define(node, recordType(name.slice(dot + 1), fields), place);
    const names = new Set<string>();
    for (const given of node.fields as unknown[]) {
      if (!isObject(given) || !isName(given.name)) {
        this.mistake(place, `Entry ${node.fields.indexOf(given) + 1} of "fields" needs a "name".`);
        continue;
      }
      const field = place.field ? `${place.field}.${given.name}` : given.name;
      const inner = { ...place, field, namespace: name.slice(0, Math.max(dot, 0)) };
      if (names.has(given.name)) this.mistake(inner, 'The record has two fields of this name.');
      names.add(given.name);
      fields.push(this.field(given.name, given, inner));
    }
    return record;
  }

  private field(name: string, node: JsonObject, place: Place): Field {
    const { colName, label, doc, aliases, primaryKey = false } = node;
    const attributes = Object.fromEntries(
      Object.entries(node).filter(([key]) => TYPE_ATTRIBUTES.includes(key)),
    );
    // In the vendor's form a field is its own type's definition. Its name is not the type's.
    const definesType = COMPLEX_TYPES.includes(node.type as string);
    const slot = this.slot(
      definesType ? { ...node, name: undefined } : node.type,
      attributes,
      place,
    );
    if (colName !== undefined && !isName(colName))
      this.mistake(place, 'colName must be a name in quotes.');
    if (typeof primaryKey !== 'boolean') this.mistake(place, 'primaryKey must be true or false.');

    const field: Field = {
      ...slot,
      name,
      // An alias is only compared with keys, which in JSON may have a lone surrogate.
      aliases: [label, ...(Array.isArray(aliases) ? (aliases as unknown[]) : [])].filter(
        (alias) => typeof alias === 'string',
      ),
      colName: isName(colName) ? colName : undefined,
      label: typeof label === 'string' ? label.toWellFormed() : undefined,
      doc: isName(doc) ? doc : undefined,
      primaryKey: primaryKey === true,
      default: defaultOf(slot.type, node.default),
    };
    if (field.default !== undefined) this.withDefaults.push([field, place]);
    return field;
  }
}

/** Reads standard Avro and the vendor's looser form, and reports every mistake at once. */
export function parseSchema(schema: AvroSchema): Result<ParsedSchema, LakeError> {
  let node: unknown;
  try {
    node = typeof schema === 'string' ? JSON.parse(schema) : schema;
    if (schema instanceof Uint8Array) throw new TypeError("it is bytes. Read its file as 'utf8'.");
  } catch (cause) {
    return fail('invalid-schema', `The schema is not JSON: ${messageOf(cause)}`, { cause });
  }
  if (!isObject(node) || node.type !== 'record') {
    return fail(
      'invalid-schema',
      'The schema must be an Avro record: { "type": "record", "fields": [...] }.',
    );
  }
  const parser = new SchemaParser();
  const record = parser.top(node) as RecordType;
  const tableName = isName(node.tableName) ? node.tableName : record.name;
  return okUnlessMistaken({ record, tableName }, parser.mistakes, 'invalid-schema');
}
