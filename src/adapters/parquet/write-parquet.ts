import type { KeyValue } from 'hyparquet';
import { okAsync } from 'neverthrow';
import { attempt, type Outcome } from '../../base/results.js';
import type { Batch } from '../../model/batch.js';
import { memberAt } from '../../model/records.js';
import type { DeliveredRows } from '../../ports/destination.js';
import { convertOrNull, parquetType } from './parquet-types.js';
import { loadWriter } from './peer.js';

/** A row group is held in memory, and ends at either. */
const MOST_GROUP_VALUES = 500_000;
const MOST_GROUP_CHARACTERS = 32 * 1024 * 1024;

function textLength(batch: Batch): number {
  let length = 0;
  for (let cell = 0; cell < batch.rowCount * batch.width; cell++)
    if (!batch.isNull(cell)) length += batch.end(cell) - batch.start(cell);
  return length;
}

/** Streams rows as one Parquet file, nested as their schema is. */
export function writeParquet(
  { table, read }: DeliveredRows,
  kvMetadata: KeyValue[],
  write: (bytes: Uint8Array) => Outcome<void>,
): Outcome<void> {
  const { fields } = table.record;
  const types = fields.map((field) => parquetType(field.colName ?? field.name, field, [fields]));
  const schema = [
    { name: table.name, num_children: types.length },
    ...types.flatMap(({ elements }) => elements),
  ];

  return loadWriter().andThen(({ ByteWriter, ParquetWriter }) => {
    const writer = new ByteWriter();
    // The writer has its own, older copy of hyparquet's types.
    const file = new ParquetWriter({ writer, schema: schema as never, kvMetadata });
    let columns = types.map((): unknown[] => []);
    let characters = 0;

    // The writer keeps counting its offset in the file, while its buffer starts anew.
    const drain = (): Outcome<void> => write(writer.getBytes()).map(() => void (writer.index = 0));

    function endGroup(): Outcome<void> {
      const columnData = columns.map((data, index) => ({
        name: types[index]!.elements[0]!.name,
        data,
      }));
      [columns, characters] = [types.map(() => []), 0];
      return attempt(() => file.write({ columnData, rowGroupSize: MOST_GROUP_VALUES })).andThen(
        drain,
      );
    }

    function add(batch: Batch): void {
      table.members.forEach((member, index) => {
        for (let row = 0; row < batch.rowCount; row++)
          columns[index]!.push(convertOrNull(types[index]!, memberAt(batch, row, member)));
      });
      characters += textLength(batch);
    }

    const isFull = (): boolean =>
      columns[0]!.length * table.columns.length >= MOST_GROUP_VALUES ||
      characters >= MOST_GROUP_CHARACTERS;
    const put = (batch: Batch): Outcome<void> =>
      attempt(() => add(batch)).andThen(() => (isFull() ? endGroup() : okAsync()));
    return read({ put, delete: () => okAsync() })
      .andThen(endGroup)
      .andThen(() => attempt(() => file.finish()))
      .andThen(drain);
  });
}
