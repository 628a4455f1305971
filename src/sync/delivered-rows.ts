import { err, ok, okAsync } from 'neverthrow';
import { contained, inTurn, type Outcome } from '../base/results.js';
import { Batch } from '../model/batch.js';
import type { DeliveredRows, RowTaker } from '../ports/destination.js';
import { currentScans, keptRowsOf, type Scan, scansOf } from '../rows/current-rows.js';
import { scan, type StoredKey } from '../rows/read-rows.js';
import { planRows, type RowPlan } from '../rows/row-plan.js';
import { definitionIn, type Manifest } from '../store/manifest.js';
import type { Host } from '../work/host.js';
import { checkSignal } from '../work/interrupt.js';

interface Reading {
  readonly host: Host;
  readonly plan: RowPlan;
  readonly takesTombstones: boolean;
  readonly signal: AbortSignal | undefined;
}

function deliver(
  { host, plan, takesTombstones, signal }: Reading,
  share: Scan,
  taker: RowTaker,
): Outcome<void> {
  let puts: Batch | undefined;
  let deletes: Batch | undefined;
  function pick(key: StoredKey): true | undefined {
    const { versions } = key.window;
    const live = key.liveIn();
    if (live !== undefined) versions.read(live, (puts ??= new Batch(plan.table, versions.data)));
    else if (takesTombstones)
      versions.read(key.first, (deletes ??= new Batch(plan.table, versions.data)));
    else return undefined;
    return true;
  }
  const hand = (batch: Batch | undefined, take: (batch: Batch) => Outcome<void>): Outcome<void> =>
    batch?.rowCount ? take(batch).map(() => void (batch.rowCount = 0)) : okAsync();

  return contained(async () => {
    for await (const picked of scan(host, plan, share, pick)) {
      const taken = await picked
        .andThen(() => checkSignal(signal))
        .asyncAndThen(() => hand(puts, (batch) => taker.put(batch, share.slice)))
        .andThen(() => hand(deletes, (batch) => taker.delete(batch)));
      if (taken.isErr()) return err(taken.error);
    }
    return ok();
  });
}

/** The rows as of a run, or those that the run wrote. */
export function deliveredRows(
  host: Host,
  run: Manifest,
  kind: Manifest['kind'],
  signal: AbortSignal | undefined,
): Outcome<DeliveredRows> {
  const isChange = kind === 'change';
  return keptRowsOf(run).asyncAndThen(({ shape, written, replaced, slice }) =>
    planRows(shape).asyncAndThen((plan) => {
      const reading = { host, plan, takesTombstones: isChange, signal };
      const scans = isChange
        ? okAsync(scansOf(host, shape, written ? [written] : [], slice))
        : currentScans(host, run);
      return scans.map((all): DeliveredRows => ({
        table: plan.table,
        keys: shape.keys?.unique ?? [],
        hasSlices: definitionIn(run).strategy === 'incremental-drop-and-load',
        droppedSlice: isChange && replaced ? slice : undefined,
        read: (taker) => inTurn(all, (share) => deliver(reading, share, taker)),
      }));
    }),
  );
}
