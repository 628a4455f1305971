import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quoteAll } from '../base/errors.js';
import { finishing, inTurn, type Outcome } from '../base/results.js';
import type { Table } from '../model/table.js';
import type { Source } from '../ports/source.js';
import { deriveOntology, type Ontology } from '../rdf/ontology.js';
import type { OpenRun } from '../store/open-run.js';
import { type Conversion, type ConversionPlan, planConversion } from './conversion.js';
import { checkDefinition, type PipelineDefinition } from './definition.js';
import { type Call, execute, type Sharing } from './execute.js';
import { type FilesInput, type Input, withSource } from './open-source.js';
import { ProgressMeter } from './progress.js';
import { type BadRow, checkBadRows } from './quarantine.js';
import { readInput } from './read-input.js';
import { type Read, writeParts } from './run-task.js';
import type { WriteWork, Written } from './task.js';
import { withSchema } from './with-schema.js';

export interface WriteOptions extends Pick<Call, 'onProgress'> {
  readonly signal?: AbortSignal;
}

export interface WrittenSource extends Written, Sharing {
  /** As given, or as inferred. */
  readonly schema: object;
  readonly ontology: Ontology;
}

export interface Job {
  readonly run: OpenRun;
  readonly call: Call;
  readonly expectedFields: readonly string[];
  /** May refuse the plan before anything is written. */
  check(plan: ConversionPlan): Result<void, LakeError>;
}

type WorkOf = (index?: number, count?: number) => WriteWork;

function combine(all: readonly Written[], badRows: readonly BadRow[]): Written {
  const union = (pick: (written: Written) => readonly string[]): string[] => [
    ...new Set(all.flatMap(pick)),
  ];
  const sum = (pick: (written: Written) => number): number =>
    all.reduce((total, written) => total + pick(written), 0);
  const [unmet, ...moreUnmet] = all.flatMap(({ unmetFields }) =>
    unmetFields ? [new Set(unmetFields)] : [],
  );
  return {
    files: all.flatMap(({ files }) => files),
    rows: sum(({ rows }) => rows),
    filtered: sum(({ filtered }) => filtered),
    badRows,
    filledFields: union(({ filledFields }) => filledFields),
    absentFields: union(({ absentFields }) => absentFields),
    unmetFields:
      unmet && [...unmet].filter((field) => moreUnmet.every((other) => other.has(field))),
    skippedColumns: union(({ skippedColumns }) => skippedColumns),
  };
}

function writeFiles(input: FilesInput, work: WorkOf, { call }: Job): Outcome<Written & Sharing> {
  const { conversion } = work();
  const all: Written[] = [];
  const badRows: BadRow[] = [];
  return execute<Written>(input, conversion, call, {
    work,
    accept(written, relocate) {
      all.push(written);
      for (const row of written.badRows) badRows.push(relocate(row));
      return checkBadRows(badRows, conversion);
    },
    discard: ({ files }) => inTurn(files, ({ path }) => call.ports.files.remove(path)),
  }).map((sharing) => ({ ...combine(all, badRows), ...sharing }));
}

function writeInline(
  read: Read,
  size: number | undefined,
  work: WorkOf,
  { call }: Job,
): Outcome<Written & Sharing> {
  const { ports, interrupt, functions } = call;
  const meter = new ProgressMeter(ports.clock, size, interrupt, call.onProgress);
  return writeParts(
    work(),
    { ...ports, interrupt, functions, onProgress: (progress) => meter.update(0, progress) },
    read,
  ).map((written) => ({
    ...written,
    tasks: 1,
    workers: 0,
  }));
}

/** Records that share no key with the schema are the wrong records, however nullable its fields are. */
function checkAnyKeyMet(
  { unmetFields, filledFields, skippedColumns }: Written,
  { columns }: Table,
): Result<void, LakeError> {
  const isWrong =
    unmetFields?.length === columns.length &&
    filledFields.length === 0 &&
    skippedColumns.length > 0;
  return isWrong
    ? fail(
        'bad-header',
        `No record has any field of the schema. They have ${quoteAll(skippedColumns)}. Check the source and the records option.`,
      )
    : ok();
}

/** Writes a run's parts under one schema. If that fails, the run can be tried again under another. */
export function writeRun(
  input: Input | Read,
  conversion: Conversion,
  job: Job,
): Outcome<WrittenSource> {
  const { run, call, expectedFields } = job;
  const work: WorkOf = (index, count) => ({
    kind: 'write',
    conversion,
    expectedFields,
    target: run.partTarget(index, count),
  });
  function write(): Outcome<Written & Sharing> {
    if (typeof input === 'function') return writeInline(input, undefined, work, job);
    if (input.kind === 'files') return writeFiles(input, work, job);
    return writeInline(
      (reading) => readInput(input, reading, call.interrupt),
      input.size,
      work,
      job,
    );
  }
  return planConversion(conversion)
    .andThrough((plan) => job.check(plan))
    .asyncAndThen(({ table, graph }) =>
      finishing(
        () =>
          write()
            .andThrough(() => call.interrupt.check())
            .andThrough((written) => checkAnyKeyMet(written, table)),
        (outcome) => outcome.isErr() && call.ports.files.remove(run.directory),
      ).map((written) => ({
        ...written,
        schema: conversion.schema as object,
        ontology: deriveOntology(graph, run.name.model),
      })),
    );
}

/**
 * The middle of a pipeline, for hosts that wire their own: reads a source into the parts of an open
 * run, on the store's executor. The caller then commits the run, or aborts it.
 */
export function writeSource(
  run: OpenRun,
  source: Source,
  given: Omit<PipelineDefinition, 'model' | 'entity' | 'strategy'>,
  { signal, onProgress }: WriteOptions = {},
): Outcome<WrittenSource> {
  return withSource(source, signal, (input, interrupt) =>
    checkDefinition({ ...given, ...run.name }).asyncAndThen(({ definition, functions }) => {
      const call = {
        ports: run.ports,
        splitBytes: run.settings.splitBytes,
        interrupt,
        functions,
        onProgress,
      };
      return withSchema(input, definition, undefined, call, (conversion) =>
        writeRun(input, conversion, { run, call, expectedFields: [], check: () => ok() }),
      );
    }),
  );
}
