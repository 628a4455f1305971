import type { ByteBuffer } from '../base/byte-buffer.js';
import type { LakeError } from '../base/errors.js';
import { appendEscaped } from '../base/escape.js';
import { Piece } from '../base/piece.js';
import { badCell, type Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { isFiniteText } from '../model/values/floating.js';
import { type DecimalNumber, fixedPoint, parseNumber } from '../model/values/number-text.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { branchOf } from '../model/values/union.js';
import { expected, type ValueType } from '../model/values/value-type.js';
import { isAbsoluteIri } from './iri.js';
import type { TermPlan } from './plan.js';
import type { Syntax } from './syntax.js';
import { TemplateWriter } from './template-writer.js';
import { naturalDatatype, XSD } from './vocabulary.js';

/** The text on either side of a cell that is marked plain. */
export interface Wrapping {
  readonly before: string;
  readonly after: string;
}

/** Writes the object that one column gives. */
export interface TermWriter {
  /** If set, a plain cell is written by copying it between these. */
  readonly wrapping?: Wrapping;
  /** Writes any cell that is not null. */
  write(batch: Batch, row: number, out: ByteBuffer): LakeError | undefined;
}

type LiteralPlan = Extract<TermPlan, { kind: 'literal' }>;

interface LiteralForm extends Wrapping {
  /** The whole term for any canonical text. */
  term(canonical: string): string;
}

function withoutExponent(canonical: string): string {
  const number = parseNumber(canonical, STANDARD_SPELLING, '') as DecimalNumber;
  return fixedPoint(number, Math.max(0, -number.exponent));
}

function literalForm(
  type: ValueType,
  { datatype = naturalDatatype(type), language }: LiteralPlan,
  syntax: Syntax,
): LiteralForm {
  const { kind } = type;
  const isNatural = language === undefined && datatype === naturalDatatype(type);
  const hasBareForm =
    ['integer', 'boolean', 'double'].includes(kind) || (kind === 'decimal' && type.scale !== 0);
  const isBare = syntax.isTurtle && isNatural && hasBareForm;
  const annotation = isBare && kind !== 'double' ? '' : syntax.annotation(datatype, language);
  // Turtle knows a bare double by its exponent.
  const suffix = kind === 'double' && isNatural ? 'e0' : (type.suffix ?? '');

  function term(canonical: string): string {
    let lexical = canonical + suffix;
    if (kind === 'double' || kind === 'float') {
      if (!isFiniteText(canonical)) return `"${canonical}"${annotation}`;
      if (canonical.includes('e'))
        lexical = datatype === `${XSD}decimal` ? withoutExponent(canonical) : canonical;
    }
    return isBare ? lexical : JSON.stringify(lexical) + annotation;
  }

  return { before: isBare ? '' : '"', after: isBare ? suffix : `${suffix}"${annotation}`, term };
}

function literalWriter(
  type: ValueType,
  column: number,
  plan: LiteralPlan,
  syntax: Syntax,
): TermWriter {
  if (type.kind === 'union') {
    const forms = new Map(
      type.branches.map((branch) => [branch, literalForm(branch, plan, syntax)]),
    );
    return {
      write(batch, row, out) {
        const [branch, text] = branchOf(type, batch.text(row, column)!);
        return void out.appendText(forms.get(branch)!.term(text));
      },
    };
  }
  const form = literalForm(type, plan, syntax);
  if (type.kind === 'double' || type.kind === 'float') {
    return {
      wrapping: form,
      write: (batch, row, out) => void out.appendText(form.term(batch.text(row, column)!)),
    };
  }
  const [before, after] = [new Piece(form.before), new Piece(form.after)];
  return {
    wrapping: form,
    write(batch, row, out) {
      const cell = row * batch.width + column;
      before.appendTo(out);
      appendEscaped(batch.data, batch.start(cell), batch.end(cell), out);
      return void after.appendTo(out);
    },
  };
}

export function termWriter(
  table: Table,
  column: number,
  plan: TermPlan,
  syntax: Syntax,
): TermWriter {
  const { type, name } = table.columns[column]!;
  if (plan.kind === 'literal') return literalWriter(type, column, plan, syntax);
  if (plan.template !== undefined) {
    const template = new TemplateWriter(plan.template, table, syntax);
    return { write: (batch, row, out) => void template.write(batch, row * batch.width, out) };
  }
  return {
    write(batch, row, out) {
      const text = batch.text(row, column)!;
      const iri = type.kind === 'union' ? branchOf(type, text)[1] : text;
      if (isAbsoluteIri(iri)) return void out.appendText(`<${iri}>`);
      return badCell(
        expected('a valid, absolute IRI'),
        name,
        iri,
        ' To build one from the value, set iri to a template.',
      );
    },
  };
}
