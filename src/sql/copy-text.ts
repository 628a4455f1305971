import type { ByteBuffer } from '../base/byte-buffer.js';
import { Byte, copyWords } from '../base/bytes.js';
import { LakeError } from '../base/errors.js';
import { Piece } from '../base/piece.js';
import { type Batch, Size } from '../model/batch.js';
import { isJson } from './dialect.js';
import { isCopiedAsIs, sqlValueOf } from './sql-values.js';
import type { SqlColumn } from './table-plan.js';

const NULL = new Piece('\\N');
/** PostgreSQL reads an offset sooner than a Z, which it has to look up. */
const UTC = new Piece('+00');
const NO_SUFFIX = new Piece('');
/** Room is made for cells of this length once for a row, and not for each cell. */
const LONGEST_COPIED = 256;
const ESCAPES: Readonly<Record<string, string>> = {
  '\\': '\\\\',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
};
const NUL_IN_JSON = /(?<!\\)(?:\\\\)*\\u0000/;

interface CopiedColumn extends SqlColumn {
  /** A plain cell of up to this length is copied before `suffix`. -1 if none is. */
  readonly longestCopied: number;
  readonly suffix: Piece;
  readonly convert: (canonical: string) => string | Uint8Array;
}

/** Writes rows in the text format of PostgreSQL's COPY. */
export class CopyText {
  private readonly columns: readonly CopiedColumn[];
  private readonly rowRoom: number;

  constructor(columns: readonly SqlColumn[]) {
    this.columns = columns.map((column) => {
      const type = column.valueType;
      return {
        ...column,
        longestCopied: isCopiedAsIs(type) ? LONGEST_COPIED : -1,
        suffix: type.kind === 'timestamp' ? UTC : NO_SUFFIX,
        convert: sqlValueOf(type),
      };
    });
    this.rowRoom = columns.length * (LONGEST_COPIED + UTC.length + 1);
  }

  append(batch: Batch, out: ByteBuffer): LakeError | undefined {
    const { columns, rowRoom } = this;
    const { cells, width } = batch;
    const source = batch.data.view;
    for (let row = 0; row < batch.rowCount; row++) {
      out.reserve(rowRoom);
      let { view, length: at } = out;
      for (let index = 0; index < columns.length; index++) {
        const column = columns[index]!;
        const cell = (row * width + column.index) << 1;
        const size = cells[cell | 1]!;
        if (size === Size.Null) {
          at = NULL.put(view, at);
        } else if (size >= 0 && size <= column.longestCopied) {
          const start = cells[cell]!;
          at = column.suffix.put(view, copyWords(source, start, start + size, view, at));
        } else {
          out.length = at;
          const error = this.appendOther(column, batch.text(row, column.index)!, out);
          if (error) return error;
          out.reserve(rowRoom);
          ({ view, length: at } = out);
        }
        view.setUint8(at++, Byte.Tab);
      }
      view.setUint8(at - 1, Byte.LineFeed);
      out.length = at;
    }
    return undefined;
  }

  private appendOther(
    column: CopiedColumn,
    canonical: string,
    out: ByteBuffer,
  ): LakeError | undefined {
    const value = column.convert(canonical);
    if (typeof value !== 'string') return void out.appendText(`\\\\x${value.toHex()}`);
    if (isJson(column.valueType) ? NUL_IN_JSON.test(value) : value.includes('\0')) {
      const reason = 'PostgreSQL cannot hold the character U+0000. Remove it with a transform.';
      return new LakeError('bad-row', reason, { location: { column: column.name, value } });
    }
    return void out.appendText(value.replace(/[\\\n\r\t]/g, (special) => ESCAPES[special]!));
  }
}
