import type { AsyncBuffer, Compressors, DecodedArray, FileMetaData } from 'hyparquet';
import { ByteBuffer, grown } from '../../base/byte-buffer.js';
import { quote } from '../../base/errors.js';
import type { AvroType } from './avro-types.js';

export type Reader = typeof import('hyparquet');

/** One column of a row group, in Avro. As objects, a group's values would take many times the memory. */
export class EncodedColumn {
  private readonly bytes = new ByteBuffer();
  private ends = new Int32Array(1);
  private count = 0;

  constructor(
    private readonly name: string,
    private readonly type: AvroType,
  ) {}

  /** `options.metadata` has only the one group. */
  async read(
    reader: Reader,
    options: { file: AsyncBuffer; metadata: FileMetaData; compressors: Compressors },
  ): Promise<void> {
    const pages: DecodedArray[] = [];
    await reader.parquetRead({
      ...options,
      columns: [this.name],
      utf8: false,
      parsers: { timestampFromNanoseconds: (nanos) => nanos },
      onChunk: ({ columnData }) => void pages.push(columnData),
    });
    this.bytes.length = this.count = 0;
    for (const page of pages.splice(0)) this.add(page);
    if (this.count !== Number(options.metadata.num_rows))
      throw new Error(`Its column ${quote(this.name)} lacks rows.`);
  }

  copy(row: number, out: ByteBuffer): void {
    out.appendSpan(this.bytes.view, this.ends[row]!, this.ends[row + 1]!);
  }

  private add(values: DecodedArray): void {
    // Pages come as many kinds of array, so each look at one is slow.
    const { length } = values;
    const { bytes, type, count } = this;
    if (count + length >= this.ends.length) this.ends = grown(this.ends, count + length + 1);
    const { ends } = this;
    for (let index = 0; index < length; index++) {
      type.append(bytes, values[index] as never);
      ends[count + index + 1] = bytes.length;
    }
    this.count += length;
  }
}
