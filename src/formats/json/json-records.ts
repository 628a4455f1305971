import { LakeError } from '../../base/errors.js';
import { nestValues } from '../../model/records.js';
import { type Intake, takeRecord } from '../intake.js';

/**
 * Takes parsed JSON values as records. A record may be an array of values, in the order of the
 * table's columns or of a first array of names.
 */
export class JsonRecords {
  private names: readonly string[] | undefined;
  private isFirst = true;

  constructor(private readonly intake: Intake) {}

  startFile(): void {
    this.names = undefined;
    this.isFirst = true;
  }

  /** An array as an object, if it can be one. Undefined for the array of names. */
  asRecord(value: unknown): unknown {
    const { isFirst, names } = this;
    this.isFirst = false;
    if (!Array.isArray(value)) return value ?? null;
    if (isFirst && this.isHeader(value)) return void (this.names = value);
    if (value.length !== this.width) return value;
    return names
      ? Object.fromEntries(names.map((name, index) => [name, value[index]]))
      : nestValues(this.intake.filler.batch.table, value);
  }

  /** Takes what `asRecord` gave. */
  take(record: unknown, position: number): LakeError | undefined {
    if (!Array.isArray(record)) return takeRecord(this.intake, record, position);
    return this.width === undefined
      ? new LakeError(
          'bad-header',
          'The records are arrays, so they need a first one of names, or a schema.',
        )
      : new LakeError(
          'bad-row',
          `The array has ${record.length} of the ${this.width} values expected.`,
        );
  }

  private get width(): number | undefined {
    const { survey, filler } = this.intake;
    return this.names?.length ?? (survey || filler.isInferred ? undefined : filler.batch.width);
  }

  private isHeader(values: readonly unknown[]): values is string[] {
    if (!values.every((value) => typeof value === 'string')) return false;
    const { plan } = this.intake.filler;
    return (
      this.intake.survey !== undefined ||
      values.filter((name) => plan.byKey.has(name)).length * 2 > values.length
    );
  }
}
