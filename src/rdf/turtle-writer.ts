import { err, type Result } from 'neverthrow';
import * as v from 'valibot';
import { toList } from '../base/arguments.js';
import { toText } from '../base/bytes.js';
import { fail, type LakeError } from '../base/errors.js';
import { checkOptions, flag, optionsOf } from '../base/options.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { spellingRules } from '../formats/text-options.js';
import { Batch } from '../model/batch.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { checkTable, type Table } from '../model/table.js';
import { type Spelling, spellingOf, type SpellingOptions } from '../model/values/spelling.js';
import { encodeQuads, type QuadOptions } from './encode-quads.js';
import type { RdfQuad } from './group-quads.js';
import { mappingRules, syntaxRules } from './mapping-options.js';
import type { RdfMapping } from './mapping.js';
import { deriveOntology, type Ontology } from './ontology.js';
import { planGraph } from './plan-graph.js';
import type { GraphPlan } from './plan.js';
import { RowEncoder } from './row-encoder.js';

export interface TurtleWriterOptions extends RdfMapping, SpellingOptions {
  /** Names the default class, predicates and subjects. By default the table's name. */
  readonly entity?: string;
  /** Starts each blank node's label. Writers whose output shares a file need different ones. */
  readonly blankNodePrefix?: string;
}

const writerOptions = optionsOf<TurtleWriterOptions>({
  ...mappingRules,
  ...spellingRules,
  entity: v.optional(
    v.pipe(
      v.string(),
      v.check((text) => text.isWellFormed(), 'must be well-formed text.'),
    ),
  ),
  blankNodePrefix: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[A-Za-z\d]*[A-Za-z]$/, 'must be letters and digits, and end in a letter.'),
    ),
  ),
});
const quadOptions = optionsOf<QuadOptions>({
  ...syntaxRules,
  mergeGraphs: flag,
});

function toDocument({ header, bytes }: EncodedRecords): string {
  return toText(header) + toText(bytes);
}

/** Writes rows by a mapping, or RDF/JS quads, as Turtle or N-Triples. */
export class TurtleWriter {
  private constructor(
    private readonly plan: GraphPlan,
    private readonly encoder: RowEncoder,
    private readonly spelling: Spelling,
  ) {}

  static create(table: Table, options: TurtleWriterOptions): Result<TurtleWriter, LakeError> {
    return checkTable(table)
      .andThen(() => checkOptions(writerOptions, options, 'invalid-mapping'))
      .andThen((checked) => {
        const { entity = table.name, blankNodePrefix = 'b' } = checked;
        if (entity === '')
          return fail('invalid-mapping', 'The schema has no name, so set "entity".');
        return planGraph(table, entity, checked).map(
          (plan) =>
            new TurtleWriter(plan, new RowEncoder(plan, blankNodePrefix), spellingOf(checked)),
        );
      });
  }

  /** A whole document of the quads. */
  static writeQuads(
    quads: Iterable<RdfQuad>,
    options: QuadOptions = {},
  ): Result<string, LakeError> {
    return TurtleWriter.encodeQuads(quads, options).map(toDocument);
  }

  /** The quads as records, for a `Partitioner` or a run's parts. */
  static encodeQuads(
    quads: Iterable<RdfQuad>,
    options: QuadOptions = {},
  ): Result<EncodedRecords, LakeError> {
    return checkOptions(quadOptions, options).andThen((checked) =>
      toList(quads, 'quads').andThen((list) => encodeQuads(list, checked)),
    );
  }

  /** A whole document of the records. */
  write(records: Iterable<object>): Result<string, LakeError> {
    return this.encode(records).map(toDocument);
  }

  /** Plain objects as records, for a `Partitioner` or a run's parts. */
  encode(records: Iterable<object>): Result<EncodedRecords, LakeError> {
    const list = toList(records, 'records');
    if (list.isErr()) return err(list.error);
    const batch = new Batch(this.plan.root.table);
    const filler = new RecordFiller(batch, this.spelling);
    for (const record of list.value) {
      const error = filler.append(record, batch.rowCount + 1);
      if (error) return err(error.at({ record: batch.rowCount + 1 }));
    }
    return this.encoder.encode(batch).map((encoded) => ({
      ...encoded,
      bytes: encoded.bytes.slice(),
      ends: Array.from(encoded.ends),
      triples: Array.from(encoded.triples),
    }));
  }

  /** The fast path, for a reader's batches. The result is valid until this writer's next call. */
  encodeBatch(batch: Batch): Result<EncodedRecords, LakeError> {
    return batch?.table === this.plan.root.table
      ? this.encoder.encode(batch)
      : fail(
          'invalid-options',
          'The batch is of another table. Give the reader and the writer the same one.',
        );
  }

  /** The OWL classes and properties of what this writer writes. */
  ontology(label: string = this.plan.root.entity): Ontology {
    return deriveOntology(this.plan, label);
  }
}
