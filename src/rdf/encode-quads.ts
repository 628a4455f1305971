import { err, ok, type Result } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { Byte, repeatedByte, skipPlainText, toBytes } from '../base/bytes.js';
import { type ErrorLocation, fail, LakeError, shorten } from '../base/errors.js';
import { Piece } from '../base/piece.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { groupByBlankNodes, type RdfQuad, type RdfTerm } from './group-quads.js';
import { isAbsoluteIri } from './iri.js';
import { isLanguageTag } from './language-tag.js';
import type { SyntaxOptions } from './mapping.js';
import { END, Syntax } from './syntax.js';
import { isTaggedDatatype, XSD_STRING } from './vocabulary.js';

export interface QuadOptions extends SyntaxOptions {
  /** Writes the triples of named graphs too, without the names. By default they are refused. */
  readonly mergeGraphs?: boolean;
}

/** Keeps the records of one subject small enough for any sensible part. */
const MOST_TRIPLES_IN_RECORD = 64;

const QUOTE = new Piece('"');
const QUOTES = repeatedByte(Byte.Quote);

function blankLabel(label: string): string {
  return `_:${label.replace(/[^A-Za-z\d]/g, (char) => `_${char.charCodeAt(0).toString(16)}_`) || '_'}`;
}

export function isQuad(value: RdfQuad | undefined): value is RdfQuad {
  return (
    value?.subject?.termType !== undefined &&
    value.predicate?.termType !== undefined &&
    value.object?.termType !== undefined
  );
}

/** A predicate, checked and shortened once, with what its last object was. Most keep to one. */
interface PredicateForms {
  readonly first: Piece;
  readonly later: Piece;
  iri: string | undefined;
  iriText: string;
  /** A literal's language or datatype, and what that puts after its text. */
  tag: string | undefined;
  isLanguage: boolean;
  tagText: string;
}

/** Terms may work out their parts on each read, so each part is read once. */
class QuadEncoder {
  private readonly syntax: Syntax;
  private readonly out = new ByteBuffer();
  private readonly ends: number[] = [];
  private readonly triples: number[] = [];
  private readonly firstPositions: number[] = [];
  private readonly predicates = new Map<string, PredicateForms>();
  private problem: LakeError | undefined;
  /** Of the open statement. */
  private subject:
    { readonly termType: string; readonly value: string; readonly text: string } | undefined;
  private count = 0;
  private inRecord = 0;

  constructor(private readonly options: QuadOptions) {
    this.syntax = new Syntax(options.format ?? 'turtle', options.prefixes ?? {});
  }

  encode(quads: readonly RdfQuad[]): Result<EncodedRecords, LakeError> {
    const withBlankNodes: number[] = [];
    for (let position = 0; position < quads.length && !this.problem; position++) {
      const quad = quads[position];
      if (!isQuad(quad))
        return fail('invalid-term', 'Expected an RDF/JS quad.', {
          location: { record: position + 1 },
        });
      if (quad.subject.termType === 'BlankNode' || quad.object.termType === 'BlankNode') {
        withBlankNodes.push(position);
        continue;
      }
      if (this.inRecord === MOST_TRIPLES_IN_RECORD || quad.subject.value !== this.subject?.value)
        this.closeRecord();
      this.write(quad, position);
    }
    for (const group of [[], ...groupByBlankNodes(quads, withBlankNodes)]) {
      for (const position of group) if (!this.problem) this.write(quads[position]!, position);
      this.closeRecord();
    }
    if (this.problem) return err(this.problem);
    const { syntax, ends, triples, firstPositions } = this;
    const locate = (record: number): ErrorLocation => ({ record: firstPositions[record]! + 1 });
    return ok({
      format: syntax.format,
      header: toBytes(syntax.header()),
      bytes: this.out.filled(),
      count: ends.length,
      ends,
      triples,
      locate,
    });
  }

  private closeRecord(): void {
    if (this.inRecord === 0) return;
    END.appendTo(this.out);
    this.ends.push(this.out.length);
    this.triples.push(this.count);
    this.inRecord = 0;
    this.subject = undefined;
  }

  private write(
    { subject: { termType, value }, predicate, object, graph }: RdfQuad,
    position: number,
  ): void {
    const { out } = this;
    const forms = this.formsOf(predicate);
    const continues = value === this.subject?.value && termType === this.subject.termType;
    if (!continues) this.subject = { termType, value, text: this.node(termType, value) };
    if (continues && this.syntax.isTurtle) {
      forms.later.appendTo(out);
    } else {
      if (this.inRecord > 0) END.appendTo(out);
      out.appendText(this.subject!.text);
      forms.first.appendTo(out);
    }
    if (object.termType === 'Literal') this.writeLiteral(object, forms);
    else this.writeNode(object, forms);
    if (graph && graph.termType !== 'DefaultGraph' && !this.options.mergeGraphs) {
      this.refuse(
        graph.value,
        'The format has no named graphs. Set mergeGraphs to write their triples without the names.',
      );
    }
    if (this.inRecord++ === 0) this.firstPositions.push(position);
    this.count++;
    this.problem &&= this.problem.at({ record: position + 1 });
  }

  private refuse(value: unknown, reason: string): string {
    this.problem ??= new LakeError('invalid-term', reason, {
      location: { value: shorten(String(value)) },
    });
    return '';
  }

  private checkedIri(iri: unknown): string {
    return typeof iri === 'string' && isAbsoluteIri(iri)
      ? iri
      : this.refuse(iri, 'Expected a valid, absolute IRI.');
  }

  private node(termType: string, value: string): string {
    if (termType === 'NamedNode') return this.syntax.iri(this.checkedIri(value));
    return termType === 'BlankNode'
      ? blankLabel(String(value))
      : this.refuse(value, `A ${termType} cannot stand here in a triple.`);
  }

  private formsOf({ termType, value }: RdfTerm): PredicateForms {
    if (termType !== 'NamedNode') this.refuse(value, `A ${termType} cannot be a predicate.`);
    let forms = this.predicates.get(value);
    if (forms === undefined) {
      const iri = this.checkedIri(value);
      forms = {
        first: new Piece(this.syntax.predicate(iri, true)),
        later: new Piece(this.syntax.predicate(iri, false)),
        iri: undefined,
        iriText: '',
        tag: undefined,
        isLanguage: false,
        tagText: '',
      };
      this.predicates.set(value, forms);
    }
    return forms;
  }

  private writeNode({ termType, value }: RdfTerm, forms: PredicateForms): void {
    if (termType !== 'NamedNode') return this.out.appendText(this.node(termType, value));
    if (value !== forms.iri || value === undefined)
      [forms.iri, forms.iriText] = [value, this.node(termType, value)];
    this.out.appendText(forms.iriText);
  }

  private writeLiteral(literal: RdfTerm, forms: PredicateForms): void {
    const { out } = this;
    const { value, language } = literal;
    const isLanguage = Boolean(language);
    const tag = language || (literal.datatype?.value ?? XSD_STRING);
    if (isLanguage && literal.direction)
      this.refuse(value, 'A literal with a base direction needs RDF 1.2, and this writes RDF 1.1.');
    if (tag !== forms.tag || isLanguage !== forms.isLanguage)
      Object.assign(forms, { tag, isLanguage, tagText: this.annotation(tag, isLanguage) });
    if (typeof value !== 'string')
      return void this.refuse(value, "A literal's value must be a string.");

    const start = out.length;
    QUOTE.appendTo(out);
    out.appendText(value);
    out.bytes[out.length] = Byte.Quote;
    const isAscii = out.length - start - 1 === value.length;
    if (!isAscii && !value.isWellFormed())
      this.refuse(value, 'The text has a lone surrogate, which UTF-8 cannot hold.');
    if (skipPlainText(out.view, start + 1, QUOTES) < out.length++) {
      out.length = start;
      out.appendText(JSON.stringify(value));
    }
    out.appendText(forms.tagText);
  }

  private annotation(tag: string, isLanguage: boolean): string {
    if (isLanguage)
      return isLanguageTag(tag)
        ? `@${tag}`
        : this.refuse(tag, 'Expected a language tag such as "en".');
    return isTaggedDatatype(tag)
      ? this.refuse(tag, 'A literal of this datatype needs a language.')
      : this.syntax.annotation(this.checkedIri(tag));
  }
}

/** A record is a subject's adjacent quads, or all the quads that blank nodes join. */
export function encodeQuads(
  quads: readonly RdfQuad[],
  options: QuadOptions,
): Result<EncodedRecords, LakeError> {
  return new QuadEncoder(options).encode(quads);
}
