import { ok, okAsync, safeTry } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { copyParts } from '../lake/snapshot.js';
import { joinMerges, type MergeShare, runMerges } from '../rows/run-merges.js';
import { fileByFile } from '../rows/sources.js';
import { rowsOf, type Slice } from '../store/kept-rows.js';
import type { Ledger } from '../store/ledger.js';
import { mergeTarget, type Settled, type Settling } from './settle.js';
import type { Written } from './task.js';

/** A row's number in its slice is known only once all tasks have read, so its RDF has to wait. */
export function namesRows({ graph }: Settling['plan'], slice: string | undefined): boolean {
  return slice !== undefined && graph !== undefined && graph.subject === undefined;
}

/** Writes the RDF of some slices from their rows, and enters it in the ledger. */
function render(settling: Settling, ledger: Ledger, slices: [string, Slice][]): Outcome<void> {
  const { call, plan, course } = settling;
  const { schema } = plan.shape;
  const isRewritten = ({ segment }: Slice): boolean => course.converts && segment.schema !== schema;
  const shares = slices.map(([, slice]) => {
    const rules = {
      graph: plan.graph && ('whole' as const),
      rows: isRewritten(slice) ? ('whole' as const) : undefined,
    };
    const { files } = slice.segment;
    return fileByFile(call.ports.files, slice.segment).map((file, index): MergeShare => {
      const first = 1 + sumOf(files.slice(0, index), ({ count }) => count);
      const names = namesRows(plan, slice.name) ? { slice: slice.name!, first } : undefined;
      return { ...file, rules, names, bytes: files[index]!.rows.bytes };
    });
  });
  return runMerges(call, mergeTarget(settling, 'converted'), shares.flat()).map((all) =>
    slices.forEach(([name, slice], index) => {
      const { files, rowFiles } = joinMerges(all.splice(0, shares[index]!.length));
      const segment = isRewritten(slice) ? { schema, files: rowFiles } : slice.segment;
      ledger.set('slice', name, { ...slice, segment, parts: files });
    }),
  );
}

/** Rows without keys. A run adds its own, in place of the slice that it names, if any. */
export function settleSlices(
  settling: Settling,
  ledger: Ledger,
  { rows, files, rowFiles }: Written,
  slice: string | undefined,
): Outcome<Settled> {
  const { run, plan, course, builds } = settling;
  const kind = builds && !course.remaps ? 'change' : 'whole';
  const before = builds ? run.previous!.totals.rows : 0;

  if (!course.keepsRows)
    return okAsync({ kind, files, rows: before + rows, counts: { inserted: rows } });

  return safeTry(async function* () {
    const name = slice ?? run.id;
    const old = ledger.get('slice', name);
    const segment = { schema: plan.shape.schema, files: rowFiles };
    const own: [string, Slice][] = rows > 0 ? [[name, { name: slice, segment, parts: files }]] : [];
    if (old || rows > 0) ledger.set('slice', name, own[0]?.[1] ?? null);
    if (course.remaps || namesRows(plan, slice))
      yield* render(settling, ledger, course.remaps ? ledger.slices : own);

    const isChange = kind === 'change';
    const destination = { ...run.partTarget(), format: plan.graph?.format ?? 'turtle' };
    const gone = old ? rowsOf(old.segment) : 0;
    return ok<Settled>({
      kind,
      files: isChange
        ? (ledger.get('slice', name)?.parts ?? [])
        : ledger.slices.flatMap(([, { parts }]) => parts),
      removed: yield* copyParts(run.ports, (isChange && old?.parts) || [], destination, 'removed'),
      kept: {
        shape: plan.shape,
        segments: [],
        ...(isChange && { written: segment, replaced: old?.segment, slice }),
      },
      rows: before + rows - gone,
      counts: { inserted: rows, deleted: gone, missing: gone },
    });
  });
}
