import type { Result } from 'neverthrow';
import { LakeError, okUnlessMistaken, quote, quoteAll } from '../base/errors.js';
import { MAX_COLUMNS } from '../base/limits.js';
import { suggest } from '../base/suggest.js';
import { elementTable } from '../formats/json/element-reader.js';
import { type Column, findColumn, primaryKeyOf, type Table } from '../model/table.js';
import { type RecordType, Refusal } from '../model/values/value-type.js';
import { buildTable } from '../table/build-table.js';
import { iriSafe, isAbsoluteIri } from './iri.js';
import type { FieldMapping, RdfMapping } from './mapping.js';
import type { GraphPlan, NodePlan, ObjectPlan, PropertyPlan, TermPlan } from './plan.js';
import { parseTemplate, type Template, templateOf } from './template.js';
import { isTaggedDatatype, STANDARD_PREFIXES } from './vocabulary.js';

const PREFIXED = /^([A-Za-z][\w+.-]*)?:(?!\/\/)/;
const ABSOLUTE = /^[A-Za-z][\w+.-]*:\/\//;
/** Any other name before a colon is far more often an undeclared prefix than a scheme. */
const SCHEMES_WITHOUT_HOST = ['urn', 'tag', 'mailto', 'tel', 'did', 'doi', 'info', 'geo', 'data'];

/** Inference gives this to an array that has had no elements. It may yet turn out to hold nodes. */
function isAlwaysEmpty({ type }: Column): boolean {
  return type.kind === 'array' && type.element.type.kind === 'null';
}

class Planner {
  readonly mistakes: LakeError[] = [];
  readonly nodes: NodePlan[] = [];
  private readonly fieldNames: string[] = [];
  private readonly prefixes: ReadonlyMap<string, string>;

  constructor(private readonly mapping: RdfMapping) {
    this.prefixes = new Map(Object.entries({ ...STANDARD_PREFIXES, ...mapping.prefixes }));
  }

  subject(
    table: Table,
    entity: string,
    unique: readonly string[] | undefined,
  ): Template | undefined {
    const { base, subject } = this.mapping;
    const keys = unique ?? primaryKeyOf(table);
    if (subject !== undefined) {
      const template = this.template(table, subject, 'subject');
      const used = new Set(template?.columns.map((column) => table.columns[column]!.field));
      if (template && unique && (used.size !== keys.length || !keys.every((key) => used.has(key))))
        this.mistake(
          'subject',
          `It has to use exactly the unique keys, ${quoteAll(keys)}, so that each record has one subject of its own.`,
        );
      return template;
    }
    if (keys.length === 0) return undefined;
    const texts = [`${base}${iriSafe(entity)}/`, ...keys.slice(1).map(() => '/'), ''];
    return this.unlessRefused(templateOf(table, texts, keys), 'subject');
  }

  node(
    entity: string,
    table: Table,
    fieldPrefix: string,
    classIri: string | undefined,
    above: readonly NodePlan[],
  ): NodePlan {
    const { base, fields = {} } = this.mapping;
    const own = base + iriSafe(entity);
    const properties: PropertyPlan[] = [];
    // An IRI can have only one "#".
    const namespace = own + (base.includes('#') ? '.' : '#');
    const node = {
      entity,
      table,
      namespace,
      classIri: classIri ?? this.checked(own, 'base'),
      properties,
    };
    this.nodes.push(node);
    table.columns.forEach((column, index) => {
      const labelled = fieldPrefix + column.label;
      const field =
        Object.hasOwn(fields, labelled) && findColumn(table, column.label) === index
          ? labelled
          : fieldPrefix + column.field;
      const given = Object.hasOwn(fields, field) ? fields[field]! : {};
      if (this.fieldNames.push(field) > MAX_COLUMNS || given.omit || isAlwaysEmpty(column)) return;
      const predicate =
        this.iri(given.predicate, `fields.${field}.predicate`) ?? namespace + iriSafe(column.name);
      properties.push({
        column: index,
        predicate,
        object: this.object(column, field, given, [...above, node]),
      });
    });
    return node;
  }

  iri(text: string | undefined, where: string): string | undefined {
    return text === undefined ? undefined : this.checked(this.resolve(text, where), where);
  }

  checkFieldNames(): void {
    if (this.fieldNames.length > MAX_COLUMNS) {
      this.mistakes.push(
        new LakeError('limit-exceeded', `The schema has more than ${MAX_COLUMNS} fields.`),
      );
    }
    for (const field of Object.keys(this.mapping.fields ?? {})) {
      if (this.fieldNames.includes(field)) continue;
      this.mistake(
        'fields',
        `There is no field ${quote(field)}. ${suggest(field, this.fieldNames)}`,
      );
    }
  }

  private mistake(where: string, reason: string): undefined {
    this.mistakes.push(
      new LakeError('invalid-mapping', `In the mapping's ${quote(where)}: ${reason}`),
    );
    return undefined;
  }

  private unlessRefused<T>(outcome: T | Refusal, where: string): T | undefined {
    return outcome instanceof Refusal ? this.mistake(where, outcome.reason) : outcome;
  }

  private checked(iri: string, where: string): string {
    if (!isAbsoluteIri(iri)) this.mistake(where, `${quote(iri)} is not a valid IRI.`);
    return iri;
  }

  private resolve(text: string, where: string): string {
    // Some parsers resolve such segments and some do not, so their graphs would differ.
    if (/(?:^|\/)\.\.?\//.test(text)) this.mistake(where, 'Write the IRI without "./" or "../".');
    const [prefixed, prefix = ''] = PREFIXED.exec(text) ?? [];
    if (prefixed === undefined) return ABSOLUTE.test(text) ? text : this.mapping.base + text;
    const namespace = this.prefixes.get(prefix);
    if (namespace !== undefined) return namespace + text.slice(prefixed.length);
    if (!SCHEMES_WITHOUT_HOST.includes(prefix))
      this.mistake(where, `Declare ${quote(prefix)} in "prefixes".`);
    return text;
  }

  private template(table: Table, text: string, where: string): Template | undefined {
    return this.unlessRefused(
      parseTemplate(table, text, (head) => this.resolve(head, where)),
      where,
    );
  }

  private object(
    column: Column,
    field: string,
    given: FieldMapping,
    line: readonly NodePlan[],
  ): ObjectPlan {
    const { type } = column;
    const where = `fields.${field}`;
    const element = type.kind === 'array' ? type.element : undefined;
    const isTermSet = (given.iri ?? given.datatype ?? given.language) !== undefined;
    if (element?.type.kind === 'record' && given.array !== 'json') {
      if (isTermSet)
        this.mistake(
          where,
          'Records become nodes, which have no iri, datatype or language. Set it on their fields.',
        );
      return this.children(element.type, column, field, given, line);
    }
    if (given.class !== undefined) this.mistake(where, 'Only an array of records has a class.');
    if (element === undefined && given.array !== undefined)
      this.mistake(where, 'The field is not an array.');
    // An IRI or a language makes sense only for single elements.
    const style = given.array ?? (isTermSet ? 'triples' : this.mapping.arrays);
    if (element === undefined || style !== 'triples')
      return this.term(line.at(-1)!.table, given, where);
    const table = elementTable(column.field, column.name, element);
    return { kind: 'elements', table, term: this.term(table, given, where) };
  }

  private children(
    record: RecordType,
    column: Column,
    field: string,
    given: FieldMapping,
    line: readonly NodePlan[],
  ): ObjectPlan {
    const enclosing = line.find(({ table }) => table.record.fields === record.fields);
    if (enclosing) return { kind: 'children', node: enclosing };
    const entity = `${line.at(-1)!.entity}_${column.name}`;
    const table = buildTable(entity, record);
    if (table.isErr()) {
      this.mistakes.push(table.error);
      return { kind: 'literal' };
    }
    const classIri = this.iri(given.class, `fields.${field}.class`);
    return { kind: 'children', node: this.node(entity, table.value, `${field}.`, classIri, line) };
  }

  private term(
    table: Table,
    { iri, datatype: givenDatatype, language }: FieldMapping,
    where: string,
  ): TermPlan {
    if ([iri, givenDatatype, language].filter((option) => option !== undefined).length > 1) {
      this.mistake(where, 'Set only one of iri, datatype and language.');
    }
    if (iri !== undefined)
      return {
        kind: 'iri',
        template: iri === true ? undefined : this.template(table, iri, `${where}.iri`),
      };
    const datatype = this.iri(givenDatatype, `${where}.datatype`);
    if (datatype !== undefined && isTaggedDatatype(datatype))
      this.mistake(where, 'Set language in place of this datatype.');
    return { kind: 'literal', datatype, language };
  }
}

/** Resolves a mapping against a table, and reports every mistake at once. */
export function planGraph(
  table: Table,
  entity: string,
  mapping: RdfMapping,
  uniqueKeys?: readonly string[],
): Result<GraphPlan, LakeError> {
  const planner = new Planner(mapping);
  const subject = planner.subject(table, entity, uniqueKeys);
  const root = planner.node(entity, table, '', planner.iri(mapping.class, 'class'), []);
  planner.checkFieldNames();
  const { base, format = 'turtle', prefixes = {} } = mapping;
  return okUnlessMistaken(
    { format, base, prefixes, root, nodes: planner.nodes, subject },
    planner.mistakes,
    'invalid-mapping',
  );
}
