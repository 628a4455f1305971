import { err, ok, type Result } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { isWellFormed, toBytes } from '../base/bytes.js';
import { LakeError, shorten } from '../base/errors.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { groupByBlankNodes, type RdfQuad, type RdfTerm } from './group-quads.js';
import { isAbsoluteIri } from './iri.js';
import { isLanguageTag } from './language-tag.js';
import type { SyntaxOptions } from './mapping.js';
import { END_OF_STATEMENT, Syntax } from './syntax.js';
import { isTaggedDatatype, XSD_STRING } from './vocabulary.js';

export interface QuadOptions extends SyntaxOptions {
  /** Writes the triples of named graphs too, without the names. By default they are refused. */
  readonly mergeGraphs?: boolean;
}

/** Keeps the records of one subject small enough for any sensible part. */
const MOST_TRIPLES_IN_RECORD = 64;

function blankLabel(label: string): string {
  return `_:${label.replace(/[^A-Za-z\d]/g, (char) => `_${char.charCodeAt(0).toString(16)}_`) || '_'}`;
}

function isQuad(value: RdfQuad | undefined): value is RdfQuad {
  return (
    typeof value?.subject?.value === 'string' &&
    typeof value.predicate?.value === 'string' &&
    typeof value.object?.value === 'string'
  );
}

class QuadEncoder {
  private readonly syntax: Syntax;
  private readonly out = new ByteBuffer();
  private readonly ends: number[] = [];
  private readonly triples: number[] = [];
  private readonly firstPositions: number[] = [];
  // Predicates and datatypes are few, so each is checked and shortened once.
  private readonly predicates = new Map<string, readonly [first: string, later: string]>();
  private readonly annotations = new Map<string, string>();
  private readonly languages = new Set<string>();
  private problem: LakeError | undefined;

  constructor(
    private readonly quads: readonly RdfQuad[],
    private readonly options: QuadOptions,
  ) {
    this.syntax = new Syntax(options.format ?? 'turtle', options.prefixes ?? {});
  }

  encode(): Result<EncodedRecords, LakeError> {
    const { quads, firstPositions } = this;
    const withBlankNodes: number[] = [];
    let run: number[] = [];
    for (let position = 0; position < quads.length && !this.problem; position++) {
      const quad = quads[position];
      if (!isQuad(quad))
        return err(
          new LakeError('invalid-term', 'Expected an RDF/JS quad.', {
            location: { record: position + 1 },
          }),
        );
      if (quad.subject.termType === 'BlankNode' || quad.object.termType === 'BlankNode') {
        withBlankNodes.push(position);
        continue;
      }
      if (
        run.length === MOST_TRIPLES_IN_RECORD ||
        (run.length > 0 && quads[run[0]!]!.subject.value !== quad.subject.value)
      ) {
        this.writeRecord(run);
        run = [];
      }
      run.push(position);
    }
    for (const group of [run, ...groupByBlankNodes(quads, withBlankNodes)]) this.writeRecord(group);
    if (this.problem) return err(this.problem);
    return ok({
      format: this.syntax.format,
      header: toBytes(this.syntax.header()),
      bytes: this.out.filled(),
      count: this.ends.length,
      ends: this.ends,
      triples: this.triples,
      locate: (record) => ({ record: firstPositions[record]! + 1 }),
    });
  }

  private writeRecord(positions: readonly number[]): void {
    if (positions.length === 0 || this.problem) return;
    let text = '';
    let previous: RdfTerm | undefined;
    let subjectText = '';
    for (const position of positions) {
      const { subject, predicate, object, graph } = this.quads[position]!;
      const continues = subject.value === previous?.value && subject.termType === previous.termType;
      if (!continues) subjectText = this.node(subject);
      const [first, later] = this.predicate(predicate);
      if (continues && this.syntax.isTurtle) text += later;
      else text += (previous ? END_OF_STATEMENT : '') + subjectText + first;
      text += object.termType === 'Literal' ? this.literal(object) : this.node(object);
      previous = subject;
      if (graph && graph.termType !== 'DefaultGraph' && !this.options.mergeGraphs) {
        this.refuse(
          graph.value,
          'The format has no named graphs. Set mergeGraphs to write their triples without the names.',
        );
      }
      if (this.problem)
        return void (this.problem = (this.problem as LakeError).at({ record: position + 1 }));
    }
    this.out.appendText(text + END_OF_STATEMENT);
    this.ends.push(this.out.length);
    this.triples.push((this.triples.at(-1) ?? 0) + positions.length);
    this.firstPositions.push(positions[0]!);
  }

  private refuse(value: string, reason: string): string {
    this.problem ??= new LakeError('invalid-term', reason, { location: { value: shorten(value) } });
    return '';
  }

  private checkedIri(iri: string): string {
    return isAbsoluteIri(iri) ? iri : this.refuse(iri, 'Expected a valid, absolute IRI.');
  }

  private node({ termType, value }: RdfTerm): string {
    if (termType === 'NamedNode') return this.syntax.iri(this.checkedIri(value));
    return termType === 'BlankNode'
      ? blankLabel(value)
      : this.refuse(value, `A ${termType} cannot stand here in a triple.`);
  }

  private predicate({ termType, value }: RdfTerm): readonly [string, string] {
    if (termType !== 'NamedNode') this.refuse(value, `A ${termType} cannot be a predicate.`);
    let forms = this.predicates.get(value);
    if (forms === undefined) {
      forms = [
        this.syntax.predicate(this.checkedIri(value), true),
        this.syntax.predicate(value, false),
      ];
      this.predicates.set(value, forms);
    }
    return forms;
  }

  private literal({ value, language, direction, datatype }: RdfTerm): string {
    if (!isWellFormed(value))
      this.refuse(value, 'The text has a lone surrogate, which UTF-8 cannot hold.');
    if (direction)
      this.refuse(value, 'A literal with a base direction needs RDF 1.2, and this writes RDF 1.1.');
    if (language) {
      if (this.languages.size < this.languages.add(language).size && !isLanguageTag(language)) {
        this.refuse(language, 'Expected a language tag such as "en".');
      }
      return `${JSON.stringify(value)}@${language}`;
    }
    const iri = datatype?.value ?? XSD_STRING;
    let annotation = this.annotations.get(iri);
    if (annotation === undefined) {
      if (isTaggedDatatype(iri)) this.refuse(value, 'A literal of this datatype needs a language.');
      this.annotations.set(iri, (annotation = this.syntax.annotation(this.checkedIri(iri))));
    }
    return JSON.stringify(value) + annotation;
  }
}

/** A record is a subject's adjacent quads, or all the quads that blank nodes join. */
export function encodeQuads(
  quads: readonly RdfQuad[],
  options: QuadOptions,
): Result<EncodedRecords, LakeError> {
  return new QuadEncoder(quads, options).encode();
}
