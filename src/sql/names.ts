import CRC32 from 'crc-32';
import * as v from 'valibot';
import { toBytes, utf8Encoder } from '../base/bytes.js';
import type { Dialect } from './dialect.js';

const CHECKSUM_DIGITS = 8;

export function isSqlName(name: string): boolean {
  return name !== '' && !name.includes('\0') && name.isWellFormed();
}

export const sqlNameRule = v.pipe(v.string(), v.check(isSqlName, 'must be a name.'));

/** A name that is too long ends in a checksum of all of it, which keeps it distinct and stable. */
export function fitName(name: string, { longestName }: Dialect): string {
  const bytes = toBytes(name);
  if (bytes.length <= longestName) return name;
  const { read } = utf8Encoder.encodeInto(name, new Uint8Array(longestName - CHECKSUM_DIGITS - 1));
  const checksum = (CRC32.buf(bytes) >>> 0).toString(16).padStart(CHECKSUM_DIGITS, '0');
  return `${name.slice(0, read)}_${checksum}`;
}

export function fitColumnName(name: string, dialect: Dialect): string {
  return fitName(dialect.systemColumns?.includes(name) ? `${name}_` : name, dialect);
}

/** Equal for names that the database takes for one. SQLite and DuckDB know only ASCII's capitals. */
export function foldName(name: string, { ignoresCase }: Dialect): string {
  return ignoresCase ? name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : name;
}

/** Writes names as they stand in statements. */
export class Names {
  constructor(
    readonly dialect: Dialect,
    readonly schema?: string,
  ) {}

  quote(name: string): string {
    const { quoteMark } = this.dialect;
    return quoteMark + name.replaceAll(quoteMark, quoteMark + quoteMark) + quoteMark;
  }

  list(columns: readonly { readonly name: string }[]): string {
    return columns.map(({ name }) => this.quote(name)).join(', ');
  }

  table(name: string): string {
    return (this.schema === undefined ? '' : `${this.quote(this.schema)}.`) + this.quote(name);
  }
}
