import { quote } from '../base/errors.js';
import type { Table } from '../model/table.js';
import type { GraphPlan, ObjectPlan } from './plan.js';
import type { Template } from './template.js';
import { naturalDatatype } from './vocabulary.js';

function showTemplate({ texts, columns }: Template, table: Table): string {
  return texts
    .map((text, index) =>
      index === 0 ? text : `{${table.columns[columns[index - 1]!]!.field}}${text}`,
    )
    .join('');
}

function showObject(object: ObjectPlan, table: Table, column: number): string {
  const { type } = table.columns[column]!;
  switch (object.kind) {
    case 'children':
      return `nodes of <${object.node.classIri}>`;
    case 'elements':
      return `each ${showObject(object.term, object.table, 0)}`;
    case 'iri':
      return object.template ? `<${showTemplate(object.template, table)}>` : 'an IRI';
    case 'literal': {
      const scale = type.kind === 'decimal' ? ` of scale ${type.scale}` : '';
      return object.language
        ? `text in ${object.language}`
        : `<${object.datatype ?? naturalDatatype(type)}>${scale}`;
    }
  }
}

/** How a plan writes each thing, in words. */
function describe({ format, root, nodes, subject }: GraphPlan): Map<string, string> {
  return new Map([
    ['The format', format],
    ['The subject', subject ? `<${showTemplate(subject, root.table)}>` : 'a blank node'],
    ...nodes.flatMap(({ entity, classIri, table, properties }): [string, string][] => [
      [`The class of ${quote(entity)}`, `<${classIri}>`],
      // A column that could hold only null has written nothing yet.
      ...properties
        .filter(({ column }) => table.columns[column]!.type.kind !== 'null')
        .map(({ column, predicate, object }): [string, string] => [
          `The field ${quote(table.columns[column]!.field)} of ${quote(entity)}`,
          `<${predicate}> with ${showObject(object, table, column)}`,
        ]),
    ]),
  ]);
}

/** What `next` would write otherwise than `previous` did. A new field is no difference. */
export function planDifferences(previous: GraphPlan, next: GraphPlan): string[] {
  const now = describe(next);
  return [...describe(previous)]
    .filter(([thing, how]) => now.get(thing) !== how)
    .map(([thing, how]) => `${thing} was ${how}, and is now ${now.get(thing) ?? 'left out'}.`);
}
