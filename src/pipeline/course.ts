import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { keyFieldsOf } from '../dedupe/key-columns.js';
import { primaryKeyOf } from '../model/table.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { planDifferences } from '../rdf/plan-differences.js';
import { canCompare, planRows, type RowPlan } from '../rows/row-plan.js';
import type { KeptRows } from '../store/kept-rows.js';
import type { Manifest } from '../store/manifest.js';
import { columnChanges, keepsText } from '../table/column-changes.js';
import type { ConversionPlan } from './conversion.js';
import { type StoredDefinition, strategyOf } from './definition.js';
import { planOf, stateOf } from './state.js';

/** How a run relates to the one before it. */
export interface Course {
  readonly keepsRows: boolean;
  /** The rows that it builds on or, in a full refresh, that it is compared with. */
  readonly stored: KeptRows | undefined;
  /** Whether the whole graph has to be written again from the stored rows. */
  readonly remaps: boolean;
  /** Whether their values have to be converted. */
  readonly converts: boolean;
}

export interface Situation {
  readonly definition: StoredDefinition;
  readonly previous: Manifest | undefined;
  /** Whether the previous run's records stay, unless the input changes them. */
  readonly builds: boolean;
  readonly keepsRows: boolean;
}

/** The keys that the definition or its schema states, in words. */
function showKeys(definition: StoredDefinition, { table }: RowPlan): string {
  const { unique, sort } = keyFieldsOf(table, definition, primaryKeyOf(table))._unsafeUnwrap();
  const sorted = sort.map(({ field, isDescending }) => field + (isDescending ? ' desc' : ''));
  return JSON.stringify(unique) + (sort.length > 0 ? `, sorted by ${JSON.stringify(sorted)}` : '');
}

/** Stored hashes and orders hold only for the keys' own types. */
function keyTypeChanges(before: RowPlan, now: RowPlan): string[] {
  return before.table.columns.flatMap(({ field, type }, index) => {
    const next = now.table.columns.find((column) => column.field === field)?.type;
    return next && before.keys.has(index) && !keepsText(type, next)
      ? [`The key ${quote(field)} was ${type.sqlType}, and is now ${next.sqlType}.`]
      : [];
  });
}

function omittedBy({ fields = {} }: RdfMapping): string {
  return JSON.stringify(
    Object.keys(fields)
      .filter((field) => fields[field]!.omit)
      .sort(),
  );
}

function changesGraph(before: RowPlan, now: RowPlan): boolean {
  if (!before.graph || !now.graph) return before.graph !== now.graph;
  return (
    planDifferences(before.graph, now.graph).length > 0 ||
    omittedBy(before.shape.rdf!) !== omittedBy(now.shape.rdf!)
  );
}

/** Without stored rows, a run can add to a graph only in the way that it was written. */
function obstaclesWithoutRows(
  before: RowPlan | undefined,
  now: RowPlan,
  keepsRows: boolean,
): string[] {
  if (keepsRows || !now.graph || now.shape.keys)
    return ['The earlier runs had no keepRows, so there are no rows to build on.'];
  const differences = before?.graph ? planDifferences(before.graph, now.graph) : [];
  return differences.length > 0
    ? [...differences, 'Only a data set with keepRows can be mapped anew.']
    : [];
}

/** Works out how a run follows the one before it, and refuses it if its rows would not fit. */
export function planCourse(
  { definition, previous, builds, keepsRows }: Situation,
  { output: now }: ConversionPlan,
): Result<Course, LakeError> {
  const state = stateOf(previous);
  const kept = previous?.kept;
  const before = state && planOf(state).output;
  const obstacles: string[] = [];
  let course: Course = { keepsRows, stored: undefined, remaps: false, converts: false };

  if (before) {
    const [was, is] = [strategyOf(state.definition), strategyOf(definition)];
    const [had, has] = [showKeys(state.definition, before), showKeys(definition, now)];
    if (was !== is) obstacles.push(`The strategy was ${quote(was)}, and is now ${quote(is)}.`);
    if (had !== has) obstacles.push(`The keys were ${had}, and are now ${has}.`);
  }
  if (!builds) {
    if (kept && now.shape.keys && canCompare(kept, now)) course = { ...course, stored: kept };
  } else if (obstacles.length === 0 && !kept) {
    obstacles.push(...obstaclesWithoutRows(before, now, keepsRows));
  } else if (obstacles.length === 0 && kept) {
    const stored = planRows(kept.shape)._unsafeUnwrap();
    const changes = columnChanges(stored.table, now.table);
    const { converts } = changes;
    obstacles.push(...keyTypeChanges(stored, now), ...changes.obstacles);
    if (!keepsRows) obstacles.push('The earlier runs had keepRows, and this one would lose them.');
    if (JSON.stringify(kept.shape.keys) !== JSON.stringify(now.shape.keys))
      obstacles.push('The subject has other fields than those that the rows were deduplicated by.');
    const remaps = converts || kept.hasCopies === true || changesGraph(stored, now);
    course = { keepsRows, stored: kept, remaps, converts };
  }
  if (obstacles.length === 0) return ok(course);

  const isByInput =
    definition.schema === undefined &&
    JSON.stringify({ ...definition, schema: 0 }) ===
      JSON.stringify({ ...state?.definition, schema: 0 });
  return fail(
    isByInput ? 'schema-changed' : 'definition-changed',
    `${obstacles.join(' ')} To replace the data set, run with rebuild.`,
  );
}
