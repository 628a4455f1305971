import { ok, type Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { RowKeys } from '../dedupe/row-keys.js';
import type { Table } from '../model/table.js';
import { planGraph } from '../rdf/plan-graph.js';
import type { GraphPlan } from '../rdf/plan.js';
import type { KeptRows, RowShape } from '../store/kept-rows.js';
import { tableOfSchema } from '../table/build-table.js';
import { columnChanges } from '../table/column-changes.js';

export interface RowPlan {
  readonly shape: RowShape;
  readonly table: Table;
  /** It has no columns if the rows have no keys. */
  readonly keys: RowKeys;
  readonly graph: GraphPlan | undefined;
}

export function planRows(shape: RowShape, known?: Table): Result<RowPlan, LakeError> {
  const { entity, schema, keys = { unique: [], sort: [] }, rdf } = shape;
  return (known ? ok(known) : tableOfSchema(schema)).andThen((table) =>
    (rdf ? planGraph(table, entity, rdf, shape.keys?.unique) : ok(undefined)).map((graph) => ({
      shape,
      table,
      keys: new RowKeys(keys, table),
      graph,
    })),
  );
}

/** Whether stored rows have the plan's keys, and are read under its table with no value converted. */
export function canCompare({ shape }: KeptRows, { table, shape: { keys } }: RowPlan): boolean {
  const { obstacles, converts } = columnChanges(tableOfSchema(shape.schema)._unsafeUnwrap(), table);
  return JSON.stringify(shape.keys) === JSON.stringify(keys) && obstacles.length === 0 && !converts;
}
