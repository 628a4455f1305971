import type { Column, Member, Table } from '../../model/table.js';
import { fieldsByKey } from '../../model/values/record.js';
import type { Spelling } from '../../model/values/spelling.js';
import type { QuickReader } from '../../model/values/value-type.js';

/** How one field of records with keys is read, decided once. */
export interface MemberPlan extends Member {
  readonly name: string;
  /** Undefined for a nested record, which has `inner`. */
  readonly column: Column | undefined;
  readonly inner: RecordPlan | undefined;
  /** Reads the value from text, if text may stand for it. */
  readonly readText: QuickReader | undefined;
  readonly index: number;
  /** The last row that had the member, from 1. */
  metIn: number;
  /** Whether some row has lacked it. */
  wasLeftOut: boolean;
}

export interface RecordPlan {
  /** What starts the paths of its members in a message. */
  readonly prefix: string;
  readonly members: readonly MemberPlan[];
  readonly byKey: ReadonlyMap<string, MemberPlan>;
  /** The last row in which the record was there, and not null. */
  enteredIn: number;
}

/** Inference takes text for these types alone, and never for a number or a boolean. */
const INFERRED_FROM_TEXT = ['date', 'time', 'timestamp', 'local-timestamp', 'uuid'];

export function planRecord(
  table: Table,
  spelling: Spelling,
  isInferred: boolean,
  given = table.members,
  prefix = '',
): RecordPlan {
  const members = given.map(({ field, first, end, members: nested }, index): MemberPlan => {
    const column = nested ? undefined : table.columns[first];
    const takesText =
      column !== undefined && (!isInferred || INFERRED_FROM_TEXT.includes(column.type.kind));
    const inner =
      nested && planRecord(table, spelling, isInferred, nested, `${prefix}${field.name}.`);
    const readText = takesText ? column.type.quickReader?.(spelling) : undefined;
    return {
      field,
      first,
      end,
      name: field.name,
      column,
      inner,
      readText,
      index,
      metIn: 0,
      wasLeftOut: false,
    };
  });
  const planOf = new Map(members.map((member) => [member.field, member]));
  const byKey = new Map(
    Array.from(fieldsByKey([...planOf.keys()]), ([key, field]) => [key, planOf.get(field)!]),
  );
  return { prefix, members, byKey, enteredIn: 0 };
}

/** The fields whose key no record had. */
export function neverMet({ members }: RecordPlan, table: Table): string[] {
  return members.flatMap(({ metIn, inner, first, end }) => {
    if (metIn === 0) return table.columns.slice(first, end).map(({ field }) => field);
    // A record that was always null says nothing about its fields.
    return inner?.members.some((member) => member.metIn > 0) ? neverMet(inner, table) : [];
  });
}

/** The fields whose key some record lacked. */
export function everLeftOut({ members }: RecordPlan, table: Table): string[] {
  return members.flatMap(({ wasLeftOut, inner, first, end }) => {
    if (wasLeftOut) return table.columns.slice(first, end).map(({ field }) => field);
    return inner ? everLeftOut(inner, table) : [];
  });
}
