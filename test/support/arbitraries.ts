import * as fc from 'fast-check';

const TROUBLE = [
  ...'"\\\'<>{}|^`%#/?:;,.-_ \t\n\r\0\x7f()[]@',
  '"""',
  '\u00a0',
  '\u2028',
  '\ufeff',
  '\ufffd',
  'é',
  '€',
  '😀',
  '\u{e000}',
  'a',
  '1',
];
const INJECTIONS = [
  '> . <a:s> <a:p> <a:o',
  '" . <a:s> <a:p> "o',
  '\\',
  '\\u0022',
  '(null)',
  '(empty)',
  '..',
  '.',
  '%41',
];

/** Well-formed text that is rich in whatever means something to CSV, Turtle or an IRI. */
export const trickyText = fc.oneof(
  fc.string({ unit: fc.constantFrom(...TROUBLE), maxLength: 8 }),
  fc.string({ unit: 'binary', maxLength: 40 }),
  fc.constantFrom(...INJECTIONS),
);

export const digits = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...'00123456789'), minLength, maxLength });

export const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
