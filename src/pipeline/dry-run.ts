import { okAsync } from 'neverthrow';
import { toText } from '../base/bytes.js';
import type { Outcome } from '../base/results.js';
import { type PlainRecord, recordsOf } from '../model/records.js';
import type { Table } from '../model/table.js';
import { type Conversion, planConversion } from './conversion.js';
import type { Call } from './execute.js';
import type { Input } from './open-source.js';
import type { Output } from './output-sink.js';
import type { BadRow } from './quarantine.js';
import { readInput } from './read-input.js';
import { convert } from './run-task.js';

export interface DryRun {
  /** As given, or as inferred from the first rows. */
  readonly schema: object;
  readonly table: Table;
  /** The first rows, as they were understood. */
  readonly records: readonly PlainRecord[];
  /** Their triples, as a document in the definition's format. */
  readonly sample: string;
  readonly skippedColumns: readonly string[];
  readonly badRows: readonly BadRow[];
}

/** Reads the first rows of a source as a run would, and writes nothing. */
export function dryRun(
  input: Input,
  conversion: Conversion,
  wanted: number,
  { ports, interrupt, functions }: Call,
): Outcome<DryRun> {
  let records: PlainRecord[] = [];
  let sample = '';
  const output: Output = {
    names:
      conversion.strategy === 'incremental-drop-and-load'
        ? { slice: 'slice', first: 1 }
        : undefined,
    get wanted() {
      return wanted - records.length;
    },
    inspect(batch) {
      batch.rowCount = Math.min(batch.rowCount, wanted - records.length);
      records = records.concat(recordsOf(batch));
    },
    write: ({ header, bytes }) =>
      okAsync(void (sample = (sample || toText(header)) + toText(bytes))),
  };
  const host = { ...ports, interrupt, functions };
  return planConversion(conversion).asyncAndThen((plan) =>
    convert(
      { conversion, expectedFields: [] },
      plan,
      host,
      (reading) => readInput(input, reading, interrupt),
      output,
    ).map(({ skippedColumns, badRows }) => ({
      schema: conversion.schema as object,
      table: plan.table,
      records,
      sample,
      skippedColumns,
      badRows,
    })),
  );
}
