import * as v from 'valibot';
import { dictionaryOf, flag, type OptionRules, optionsOf } from '../base/options.js';
import { isAbsoluteIri } from './iri.js';
import { isLanguageTag } from './language-tag.js';
import type { FieldMapping, RdfMapping, SyntaxOptions } from './mapping.js';

const text = v.optional(v.string());
const arrayStyle = v.optional(v.picklist(['json', 'triples']));
export const absoluteIri = v.pipe(
  v.string(),
  v.check(isAbsoluteIri, 'must be a valid, absolute IRI.'),
);

export const syntaxRules: OptionRules<SyntaxOptions> = {
  format: v.optional(v.picklist(['turtle', 'ntriples'])),
  prefixes: v.optional(
    v.record(
      v.pipe(
        v.string(),
        v.regex(
          /^(?!true|false)(?:[A-Za-z][\w-]*)?$/,
          'must be a prefix of letters, digits, "_" and "-" that starts with a letter, and not with "true" or "false".',
        ),
      ),
      absoluteIri,
    ),
  ),
};

const fieldMapping = optionsOf<FieldMapping>({
  predicate: text,
  datatype: text,
  language: v.optional(
    v.pipe(v.string(), v.check(isLanguageTag, 'must be a language tag such as "en" or "pt-BR".')),
  ),
  iri: v.optional(v.union([v.string(), v.literal(true)])),
  array: arrayStyle,
  class: text,
  omit: flag,
});

export const mappingRules: OptionRules<RdfMapping> = {
  ...syntaxRules,
  base: v.pipe(
    absoluteIri,
    v.regex(/[/#:]$/, 'must end in "/", "#" or ":", as "https://example.org/" does.'),
  ),
  subject: text,
  class: text,
  arrays: arrayStyle,
  fields: v.optional(dictionaryOf(fieldMapping)),
};
