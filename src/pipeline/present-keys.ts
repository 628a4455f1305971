import { okAsync } from 'neverthrow';
import { contained, finishing, type Outcome } from '../base/results.js';
import { Kind } from '../dedupe/packed-rows.js';
import type { Member, Table } from '../model/table.js';
import { recordType } from '../model/values/record.js';
import { stringType } from '../model/values/string.js';
import type { Field, ScalarType } from '../model/values/value-type.js';
import type { RowPlan } from '../rows/row-plan.js';
import { SpillWriter } from '../rows/spill-writer.js';
import { bucketsFor, type Spill } from '../rows/spill.js';
import { buildTable } from '../table/build-table.js';
import type { ReadOptions } from './conversion.js';
import { type BadRow, Quarantine } from './quarantine.js';
import { Reading, type Sink } from './reading.js';
import { readBadRows } from './replay.js';
import type { TaskHost } from './task.js';

const ANYTHING: ScalarType = { ...stringType, fromText: () => '', fromValue: () => '' };

/** The same columns, of which only the unique keys can refuse a value. */
function lenientTable({ table, keys }: RowPlan): Table {
  const loosen = (members: readonly Member[]): Field[] =>
    members.map(({ field, first, members: inner }) => {
      if (inner) return { ...field, nullable: true, type: recordType(field.name, loosen(inner)) };
      return keys.unique.includes(first)
        ? field
        : { ...field, nullable: true, default: undefined, type: ANYTHING };
    });
  return buildTable(table.name, recordType(table.name, loosen(table.members)))._unsafeUnwrap();
}

/** The keys of quarantined rows, as spills. Undefined if the key of any cannot be read. */
export function presentKeys(
  rows: readonly BadRow[],
  options: ReadOptions,
  plan: RowPlan,
  host: TaskHost,
  path: string,
): Outcome<Spill[] | undefined> {
  const spill = new SpillWriter(host.files, plan, { path, buckets: bucketsFor(0) });
  let found = 0;
  const sink: Sink = {
    take(batch) {
      for (let row = 0; row < batch.rowCount; row++) {
        if (!plan.keys.hasKey(batch, row)) continue;
        spill.add(batch, row, Kind.Present);
        found++;
      }
      return okAsync();
    },
  };
  const reading = new Reading({ ...options, records: undefined }, host, {
    table: lenientTable(plan),
    expectedFields: [],
    quarantine: new Quarantine({}),
    sink,
  });
  const write = (): Outcome<Spill[] | undefined> =>
    contained(async () => {
      const read = await readBadRows(rows)(reading);
      return read.isOk() && found === rows.length ? spill.finish() : okAsync(undefined);
    });
  return finishing(write, () => spill.abort());
}
