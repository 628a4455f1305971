import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { BASE } from '../support/helpers.js';

/** Checks that serdi and rapper each read this many statements from the text, without complaint. */
export function expectAccepted(text, format, statements) {
  const commands = [
    ['serdi', '-i', format, '-o', 'nquads', '-', BASE],
    ['rapper', '-q', '-i', format, '-o', 'nquads', '-', BASE],
  ];
  for (const [program, ...given] of commands) {
    const { error, status, stdout, stderr } = spawnSync(program, given, {
      input: text,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    expect({ program, error, status, stderr, statements: stdout?.match(/\n/g)?.length }).toEqual({
      program,
      status: 0,
      stderr: '',
      statements,
    });
  }
}
