import { Byte } from '../../base/bytes.js';
import { LakeError, quote } from '../../base/errors.js';
import { fitsIfSetQuickly, outgrown, valueFits } from '../../infer/fits.js';
import { badCell, type Batch } from '../../model/batch.js';
import { isObject, type JsonObject, valueRequired } from '../../model/values/nested.js';
import { memberOf } from '../../model/values/record.js';
import { type Spelling, STANDARD_SPELLING } from '../../model/values/spelling.js';
import { expected, Refusal, showValue } from '../../model/values/value-type.js';
import { type MemberPlan, planRecord, type RecordPlan } from './record-plan.js';

/** Enough to show what is wrong. Objects whose keys are data, such as ids, would otherwise fill the memory. */
export const MOST_UNKNOWN_KEYS = 1000;

function refuse({ column, name }: MemberPlan, refusal: Refusal, value?: unknown): LakeError {
  return badCell(
    refusal,
    column?.name ?? name,
    value === undefined || refusal.path ? undefined : showValue(value),
  );
}

/** Fills a batch from records with keys. It is the complete path for objects, JSON and Avro alike. */
export class RecordFiller {
  readonly plan: RecordPlan;
  /** The paths of keys that the table does not have. */
  readonly unknownKeys = new Set<string>();
  /** Counts the rows begun, for `MemberPlan.metIn`. */
  serial = 0;

  constructor(
    readonly batch: Batch,
    readonly spelling: Spelling = STANDARD_SPELLING,
    readonly isInferred = false,
  ) {
    this.plan = planRecord(batch.table, spelling, isInferred);
  }

  /** Adds a record as one row. If it returns an error, the batch has no new row. */
  append(record: unknown, position: number): LakeError | undefined {
    const firstCell = this.openRow(position);
    const error = isObject(record)
      ? this.fill(firstCell, this.plan, record)
      : new LakeError('bad-row', `Expected an object, but found ${showValue(record)}.`);
    if (error === undefined) this.batch.rowCount++;
    return error;
  }

  openRow(position: number): number {
    this.serial++;
    return this.batch.openRow(position);
  }

  /** Sets a member's cells to any value, null included. */
  set(firstCell: number, member: MemberPlan, value: unknown): LakeError | undefined {
    const { batch } = this;
    const { column } = member;
    if (value === null || value === undefined) {
      if (!member.field.nullable)
        return refuse(member, this.isInferred ? outgrown() : valueRequired());
      for (let index = member.first; index < member.end; index++) batch.setNull(firstCell + index);
      return undefined;
    }
    if (column === undefined) {
      if (isObject(value)) return this.fill(firstCell, member.inner!, value);
      return refuse(member, this.isInferred ? outgrown() : expected('an object'), value);
    }
    const { type } = column;
    const cell = firstCell + member.first;
    if (typeof value === 'string') {
      if (member.readText !== undefined && this.setByReader(member, cell, value)) return undefined;
    } else if (
      (!this.isInferred || fitsIfSetQuickly(type, value)) &&
      type.quickSetter?.(batch, cell, value)
    ) {
      return undefined;
    }
    const isUsual =
      type.kind === 'string'
        ? typeof value === 'string' || value instanceof URL
        : type.kind === 'double' && typeof value === 'number';
    const canonical =
      !this.isInferred || isUsual || valueFits(type, value)
        ? type.fromValue(value, this.spelling, 0)
        : outgrown();
    if (canonical instanceof Refusal) return refuse(member, canonical, value);
    batch.setText(cell, type, canonical);
    return undefined;
  }

  /** Gives each member that this row has not met its default, or a getter's value. */
  setUnmet(firstCell: number, { members }: RecordPlan, record?: JsonObject): LakeError | undefined {
    for (const member of members) {
      if (member.metIn === this.serial) continue;
      const hidden = record && memberOf(record, member.name);
      if (hidden !== undefined) member.metIn = this.serial;
      else member.wasLeftOut = true;
      const error = this.set(
        firstCell,
        member,
        hidden === undefined ? member.field.default : hidden,
      );
      if (error) return error;
    }
    return undefined;
  }

  /** An error if the key shows that an inferred schema is too narrow. */
  noteUnknown({ prefix }: RecordPlan, key: string): LakeError | undefined {
    if (this.isInferred) return badCell(outgrown(), prefix + key);
    if (this.unknownKeys.size < MOST_UNKNOWN_KEYS) this.unknownKeys.add(prefix + key);
    return undefined;
  }

  private setByReader({ readText }: MemberPlan, cell: number, text: string): boolean {
    const { data } = this.batch;
    const start = data.length;
    data.appendText(text);
    const end = data.length;
    data.bytes[data.length++] = Byte.LineFeed;
    data.reserve(text.length);
    return readText!(this.batch, start, cell) === end;
  }

  private fill(firstCell: number, plan: RecordPlan, record: JsonObject): LakeError | undefined {
    if (record instanceof Map)
      return this.fill(firstCell, plan, Object.fromEntries<unknown>(record));
    const { members } = plan;
    plan.enteredIn = this.serial;
    let met = 0;
    for (const key in record) {
      const value = record[key];
      if (value === undefined) continue;
      const member =
        met < members.length && members[met]!.name === key ? members[met]! : plan.byKey.get(key);
      if (member?.metIn === this.serial)
        return refuse(
          member,
          new Refusal(`The key ${quote(key)} names a field that the record has already.`),
        );
      const error = member ? this.set(firstCell, member, value) : this.noteUnknown(plan, key);
      if (error) return error;
      if (member === undefined) continue;
      member.metIn = this.serial;
      met++;
    }
    return met === members.length ? undefined : this.setUnmet(firstCell, plan, record);
  }
}
