import { err, ok, type Result } from 'neverthrow';
import { Byte, startsWith } from '../../base/bytes.js';
import { LakeError } from '../../base/errors.js';
import type { Survey } from '../../infer/survey.js';
import type { Intake } from '../intake.js';
import type { LineFormat, RowReader, Top } from '../line-parser.js';
import type { CsvOptions } from '../reader.js';
import { CsvRowReader } from './csv-row-reader.js';
import { LayoutFinder } from './find-layout.js';
import { guessLayout } from './guess-layout.js';
import { guessRecordStart } from './guess-record-start.js';
import { SurveyReader } from './survey-reader.js';
import type { Frame, TopBytes } from './top-lines.js';

export class CsvFormat implements LineFormat {
  private readonly finder: LayoutFinder;
  /** The last top found. It serves the next file too, if that starts with the same bytes. */
  private known: { top: Top; bytes: Uint8Array } | undefined;

  constructor(
    private readonly intake: Intake,
    private readonly options: CsvOptions,
  ) {
    this.finder = new LayoutFinder(intake.filler.batch.table, options);
  }

  readTop(limit: number, isEnd: boolean): Result<Top | undefined, LakeError> {
    const { known, intake } = this;
    const { data } = intake.filler.batch;
    const length = known?.bytes.length ?? Infinity;
    if (
      length <= limit &&
      startsWith(data.bytes, known!.bytes) &&
      data.bytes[length] !== Byte.LineFeed
    )
      return ok(known!.top);
    const bytes = { data, limit, isEnd };
    return intake.survey ? this.untypedTop(bytes, intake.survey) : this.typedTop(bytes);
  }

  explain(problem: LakeError, { isFirst }: { isFirst: boolean }): LakeError {
    const { code, reason, location } = problem;
    const mayBeUnits =
      isFirst &&
      this.options.header !== false &&
      reason.startsWith('Expected') &&
      !/\d/.test(location.value ?? '');
    return mayBeUnits
      ? new LakeError(
          code,
          `${reason} If this row holds units or a second header, set csv.unitRows.`,
          { location },
        )
      : problem;
  }

  private topOf({ delimiter, dataStart, lines }: Frame, rows: RowReader): Top {
    const top = this.intake.filler.batch.data.text(0, dataStart);
    // One row alone may not show which separator the file has.
    const isGuessed =
      this.options.header === false &&
      this.options.delimiter === undefined &&
      !/^\ufeff?"?sep=/i.test(top);
    const header = isGuessed
      ? `sep=${String.fromCharCode(delimiter)}\n${top.replace(/^\ufeff/, '')}`
      : top;
    return {
      rows,
      dataStart,
      lines,
      header,
      guessStart: (window) => guessRecordStart(window, delimiter),
    };
  }

  private untypedTop(bytes: TopBytes, survey: Survey): Result<Top | undefined, LakeError> {
    const { spelling } = this.intake.filler;
    return guessLayout(bytes, this.options, spelling).map(
      (layout) =>
        layout &&
        this.topOf(
          layout,
          new SurveyReader(bytes.data, layout, survey, spelling, this.options.nullValues ?? []),
        ),
    );
  }

  private typedTop(bytes: TopBytes): Result<Top | undefined, LakeError> {
    const { intake } = this;
    return this.finder.find(bytes).andThen((layout) => {
      if (layout === undefined) return ok(undefined);
      const error = intake.noteHeader(layout.absent, layout.skipped);
      if (error) return err(error);
      const top = this.topOf(
        layout,
        new CsvRowReader(intake.filler, layout, this.options.nullValues ?? []),
      );
      if (layout.isSure) this.known = { top, bytes: bytes.data.bytes.slice(0, layout.dataStart) };
      return ok(top);
    });
  }
}
