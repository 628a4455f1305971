import { LakeError } from '../base/errors.js';
import { MAX_COLUMNS } from '../base/limits.js';
import { isObject } from '../model/values/nested.js';
import { tooDeep } from '../model/values/parse-json.js';
import { looseName, tooManyColumns } from '../table/match-header.js';
import { observeValue } from './observe.js';
import { emptyShape, memberShape, mergeInto, type Shape } from './shape.js';

/** What untyped input holds. It is plain JSON, so that tasks can report it. */
export interface Findings {
  /** Of records with keys. */
  readonly records: Shape;
  /** Of CSV, whose headers name one column in many ways. */
  readonly columns: Shape;
  /** The schema of the first file that has its own. */
  readonly declared?: object;
}

export function mergeFindings(all: readonly Findings[]): Findings {
  const merged = (pick: (findings: Findings) => Shape): Shape =>
    all.reduce((shape, one) => mergeInto(shape, pick(one), true), emptyShape());
  return {
    records: merged(({ records }) => records),
    columns: merged(({ columns }) => columns),
    declared: all.find(({ declared }) => declared !== undefined)?.declared,
  };
}

/** A sample of long records ends early, as if each had this many bytes. */
const BYTES_PER_ROW = 1024;

/** Takes the place of a table while a schema is inferred: readers show it their records untyped. */
export class Survey {
  readonly findings: { records: Shape; columns: Shape; declared?: object } = {
    records: emptyShape(),
    columns: emptyShape(),
  };
  rows = 0;

  private bytes = 0;

  constructor(private readonly mostRows = Infinity) {}

  get isFull(): boolean {
    return (
      this.rows >= this.mostRows || (this.rows > 0 && this.bytes > this.mostRows * BYTES_PER_ROW)
    );
  }

  noteBytes(bytes: number): void {
    this.bytes = bytes;
  }

  addRecord(record: unknown): LakeError | undefined {
    // Whatever is no record is left for the typed reading to report.
    if (this.isFull || !isObject(record)) return undefined;
    this.rows++;
    const { records } = this.findings;
    const members = record instanceof Map ? Object.fromEntries<unknown>(record) : record;
    if (!observeValue(records, members)) return new LakeError('limit-exceeded', tooDeep().reason);
    return (records.memberCount ?? 0) > MAX_COLUMNS ? tooManyColumns() : undefined;
  }

  /** Where to note the cells under each label of a header. */
  columnsOf(labels: readonly string[]): Shape[] {
    const counts = new Map<string, number>();
    return labels.map((label) => {
      const name = looseName(label);
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return memberShape(this.findings.columns, `:${count}:${name}`, label, true);
    });
  }
}
