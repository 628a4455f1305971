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

  take(value: unknown, position: number): LakeError | undefined {
    const { isFirst } = this;
    this.isFirst = false;
    if (!Array.isArray(value)) return takeRecord(this.intake, value, position);
    if (isFirst && this.isHeader(value)) return void (this.names = value);
    const { table } = this.intake.filler.batch;
    const width = this.names?.length ?? table.columns.length;
    if (this.names === undefined && (this.intake.survey || this.intake.filler.isInferred)) {
      return new LakeError(
        'bad-header',
        'The records are arrays, so they need a first one of names, or a schema.',
      );
    }
    if (value.length !== width)
      return new LakeError(
        'bad-row',
        `The array has ${value.length} of the ${width} values expected.`,
      );
    const record = this.names
      ? Object.fromEntries(this.names.map((name, index) => [name, value[index]]))
      : nestValues(table, value);
    return takeRecord(this.intake, record, position);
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
