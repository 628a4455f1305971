import type { ScalarKind, ValueType } from '../model/values/value-type.js';
import { decimalSizeOf, type Dialect, hasNanoseconds, isJson } from './dialect.js';

type TypeNames = Partial<Record<ValueType['kind'], string>>;

const POSTGRES_TYPES: TypeNames = {
  boolean: 'BOOLEAN',
  float: 'REAL',
  double: 'DOUBLE PRECISION',
  uuid: 'UUID',
  bytes: 'BYTEA',
  fixed: 'BYTEA',
  date: 'DATE',
  time: 'TIME WITHOUT TIME ZONE',
  timestamp: 'TIMESTAMP WITH TIME ZONE',
  'local-timestamp': 'TIMESTAMP WITHOUT TIME ZONE',
} satisfies Partial<Record<ScalarKind, string>>;
const LONGEST_POSTGRES_VARCHAR = 10_485_760;

export const postgresDialect: Dialect = {
  quoteMark: '"',
  longestName: 63,
  ignoresCase: false,
  systemColumns: ['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid'],
  typeOf(type) {
    const { kind, sqlType, maxLength = Infinity } = type;
    if (kind === 'integer') return sqlType.replace('TINYINT', 'SMALLINT');
    if (kind === 'decimal') return sqlType.replace('DECIMAL', 'NUMERIC');
    if (kind === 'string' && maxLength <= LONGEST_POSTGRES_VARCHAR)
      return `CHARACTER VARYING(${maxLength})`;
    return isJson(type)
      ? 'JSONB'
      : hasNanoseconds(type)
        ? 'TEXT'
        : (POSTGRES_TYPES[kind] ?? 'TEXT');
  },
};

const SQLITE_TYPES: TypeNames = {
  boolean: 'INTEGER',
  integer: 'INTEGER',
  float: 'REAL',
  double: 'REAL',
  bytes: 'BLOB',
  fixed: 'BLOB',
};
/** SQLite's own rules for the affinity of a declared type, in its order. */
const AFFINITIES = [
  [/INT|^BOOL/, 'INTEGER'],
  [/CHAR|CLOB|TEXT/, 'TEXT'],
  [/BLOB|^$/, 'BLOB'],
  [/REAL|FLOA|DOUB/, 'REAL'],
] as const;

export const sqliteDialect: Dialect = {
  quoteMark: '"',
  longestName: Infinity,
  ignoresCase: true,
  // A decimal is text, since a numeric column would round it to a double.
  typeOf: ({ kind }) => SQLITE_TYPES[kind] ?? 'TEXT',
  classOf: (type) => AFFINITIES.find(([pattern]) => pattern.test(type))?.[1] ?? 'NUMERIC',
};

const DUCKDB_TYPES: TypeNames = {
  boolean: 'BOOLEAN',
  float: 'FLOAT',
  double: 'DOUBLE',
  uuid: 'UUID',
  bytes: 'BLOB',
  fixed: 'BLOB',
  date: 'DATE',
  time: 'TIME',
  timestamp: 'TIMESTAMP WITH TIME ZONE',
  'local-timestamp': 'TIMESTAMP',
};

export const duckdbDialect: Dialect = {
  quoteMark: '"',
  longestName: Infinity,
  ignoresCase: true,
  typeOf(type) {
    const { kind, sqlType } = type;
    if (kind === 'integer' || (kind === 'decimal' && decimalSizeOf(type).precision <= 38))
      return sqlType;
    if (hasNanoseconds(type)) return 'TIMESTAMP_NS';
    return isJson(type) ? 'JSON' : (DUCKDB_TYPES[kind] ?? 'VARCHAR');
  },
};

const MYSQL_TYPES: TypeNames = {
  boolean: 'BOOLEAN',
  float: 'FLOAT',
  double: 'DOUBLE',
  uuid: 'CHAR(36)',
  date: 'DATE',
  time: 'TIME(6)',
  // TIMESTAMP ends in 2038.
  timestamp: 'DATETIME(6)',
  'local-timestamp': 'DATETIME(6)',
};
/** An index holds 3,072 bytes, and a character may take four. The rest is for the positions of children. */
const MYSQL_KEY_CHARACTERS = 700;
/** The default collation would take keys that differ in case or accents for one. */
const MYSQL_EXACT_TEXT = 'CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin';

export const mysqlDialect: Dialect = {
  quoteMark: '`',
  longestName: 64,
  ignoresCase: true,
  typeOf(type, keyParts) {
    const { kind, sqlType, maxLength = Infinity } = type;
    const { precision, scale } =
      kind === 'decimal' ? decimalSizeOf(type) : { precision: 0, scale: 0 };
    if (kind === 'integer' || (kind === 'decimal' && precision <= 65 && scale <= 30))
      return sqlType;
    if (isJson(type)) return 'JSON';
    const named = hasNanoseconds(type) ? undefined : MYSQL_TYPES[kind];
    if (named) return named;
    // All VARCHARs of a row share 65,535 bytes, so only keys, which have to be, are one.
    const length = Math.min(maxLength, Math.floor(MYSQL_KEY_CHARACTERS / keyParts));
    if (kind === 'bytes' || kind === 'fixed') return keyParts ? `VARBINARY(${length})` : 'LONGBLOB';
    return keyParts ? `VARCHAR(${length}) ${MYSQL_EXACT_TEXT}` : 'LONGTEXT CHARACTER SET utf8mb4';
  },
};

export const sapDialect: Dialect = {
  quoteMark: '"',
  longestName: 127,
  ignoresCase: true,
  typeOf: ({ sqlType }) => sqlType,
};
