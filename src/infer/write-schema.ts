import { quote } from '../base/errors.js';
import { fieldFor } from '../model/values/record.js';
import { branchesOf } from '../model/values/union.js';
import {
  type Field,
  isScalar,
  type RecordType,
  type ScalarType,
  type ValueType,
} from '../model/values/value-type.js';
import { avroName, isAvroName, readableName, UniqueNames } from './field-names.js';
import { scalarsFit } from './fits.js';
import { scalarSchemas, shapeOfScalar } from './scalar-schemas.js';
import { asMap, emptyShape, mergeInto, type Shape } from './shape.js';

/** Where in the schema the writer is. */
interface Place {
  readonly field: string;
  /** The name of the column, or the start of the columns' names. */
  readonly column: string;
  readonly columns: UniqueNames;
  /** The names given to the records around this place. */
  readonly records: ReadonlyMap<readonly Field[], string>;
}

function categoryOf({ kind }: ValueType): string {
  return kind === 'array'
    ? 'an array'
    : kind === 'record' || kind === 'map'
      ? 'an object'
      : 'a scalar';
}

/** Writes standard Avro for what a type holds, widened by what a shape has seen. All fields are nullable. */
export class SchemaWriter {
  /** Changes that are more than a widening. */
  readonly changes: string[] = [];
  private readonly typeNames = new UniqueNames();

  top(name: string, known: RecordType | undefined, shape: Shape): object {
    return this.record(
      known,
      shape,
      { field: name, column: '', columns: new UniqueNames(), records: new Map() },
      '',
    ) as object;
  }

  private slot(type: ValueType | undefined, shape: Shape, place: Place): unknown[] {
    const known = type === undefined || type.kind === 'null' ? [] : branchesOf(type);
    const array = known.find((branch) => branch.kind === 'array');
    const objects = known.filter(({ kind }) => kind === 'record' || kind === 'map');
    const hasObjects = (shape.members ?? shape.values) !== undefined;
    const scalars = this.scalars(type, known.filter(isScalar), shape, place);
    const met = [
      scalars.length > 0 && 'a scalar',
      shape.items && 'an array',
      hasObjects && 'an object',
    ];
    const added = met.find(
      (category) => category && !known.some((branch) => categoryOf(branch) === category),
    );
    if (added && known.length > 0)
      this.changes.push(
        `The field ${quote(place.field)} was ${categoryOf(known[0]!)}, and is now ${added}.`,
      );

    const inner = { ...place, column: '', columns: new UniqueNames() };
    const arrays =
      array || shape.items
        ? [
            {
              type: 'array',
              items: this.slot(
                array?.kind === 'array' ? array.element.type : undefined,
                shape.items ?? emptyShape(),
                inner,
              ),
            },
          ]
        : [];
    const flattens = scalars.length + arrays.length === 0 && objects.length <= 1;
    const written = (objects.length === 0 && hasObjects ? [undefined] : objects).map((object) =>
      this.object(object, objects.length > 1 ? emptyShape() : shape, flattens ? place : inner),
    );
    return ['null', ...scalars, ...arrays, ...written];
  }

  private scalars(
    type: ValueType | undefined,
    known: readonly ScalarType[],
    shape: Shape,
    place: Place,
  ): unknown[] {
    if (type === undefined || !scalarsFit(type, shape)) {
      return scalarSchemas(
        known.map(shapeOfScalar).reduce((all, one) => mergeInto(all, one), {
          ...shape,
          members: undefined,
          values: undefined,
          items: undefined,
        }),
      );
    }
    return known.map(({ avro, maxLength }) => {
      if (avro.type === 'enum' || avro.type === 'fixed')
        return { name: this.typeName(place), ...avro };
      return Object.keys(avro).length === 1 && maxLength === undefined
        ? avro.type
        : { ...avro, maxLength };
    });
  }

  private object(known: ValueType | undefined, shape: Shape, place: Place): unknown {
    if (known?.kind !== 'map' && shape.values === undefined)
      return this.record(known as RecordType | undefined, shape, place, `${place.field}.`);
    if (known?.kind === 'record')
      this.changes.push(
        `The field ${quote(place.field)} was a record, and now has too many keys for one.`,
      );
    const values = asMap(mergeInto(emptyShape(), shape));
    return {
      type: 'map',
      values: this.slot(known?.kind === 'map' ? known.element.type : undefined, values, {
        ...place,
        column: '',
        columns: new UniqueNames(),
      }),
    };
  }

  private typeName({ field }: Place): string {
    return this.typeNames.take(`${avroName(field, 0)}_type`);
  }

  private record(
    known: RecordType | undefined,
    shape: Shape,
    place: Place,
    prefix: string,
  ): unknown {
    const knownFields = known?.fields ?? [];
    const enclosing = known && place.records.get(known.fields);
    if (enclosing !== undefined) return enclosing;
    const name =
      prefix === '' ? this.typeNames.take(avroName(place.field, 0)) : this.typeName(place);
    const records = new Map([...place.records, [knownFields, name]]);

    const shapes = new Map(knownFields.map((field) => [field, emptyShape()]));
    const fresh: Shape[] = [];
    for (const member of Object.values(shape.members ?? {})) {
      const field = known && !member.isNew ? fieldFor(known, member.label!) : undefined;
      if (field) mergeInto(shapes.get(field)!, member);
      else fresh.push(member);
    }

    // Names that need no change are handed out first, so that no other label takes one of them.
    const names = new UniqueNames();
    for (const field of knownFields) names.take(field.name);
    const unchanged = fresh.map(({ label }) =>
      isAvroName(label!) && !names.has(label!) ? names.take(label!) : undefined,
    );
    const freshFields = fresh.map((member, index): [Partial<Field> & { name: string }, Shape] => {
      const label = member.label!;
      const given = unchanged[index] ?? names.take(avroName(label, knownFields.length + index + 1));
      return [{ name: given, label: given === label ? undefined : label }, member];
    });
    const fields = [...shapes, ...freshFields].map(([field, member]) =>
      this.field(field, member, { ...place, records, field: prefix + field.name }),
    );
    return { type: 'record', name, fields };
  }

  private field(field: Partial<Field> & { name: string }, shape: Shape, place: Place): object {
    const { name, label, doc, primaryKey, aliases = [] } = field;
    const start = place.column && `${place.column}_`;
    const readable = readableName(label ?? name);
    // A new column is named in its label's own script.
    const wanted =
      field.colName ??
      start + (field.type === undefined && /[^\w]/.test(readable) ? readable : name);
    const column = place.columns.take(wanted);
    const type = this.slot(field.type, shape, { ...place, column });
    const otherNames = aliases.filter((alias) => alias !== label);
    return {
      name,
      type: type.length === 1 ? 'null' : type,
      default: null,
      ...(label === undefined ? {} : { label }),
      ...(column === start + name ? {} : { colName: column }),
      ...(otherNames.length === 0 ? {} : { aliases: otherNames }),
      ...(doc === undefined ? {} : { doc }),
      ...(primaryKey ? { primaryKey } : {}),
    };
  }
}
