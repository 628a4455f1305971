import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import type { LakeError } from '../base/errors.js';
import { checkOptions, optionsOf } from '../base/options.js';
import { checkTable, findColumn, primaryKeyOf, type Table } from '../model/table.js';
import { checkKeys } from '../table/child-tables.js';
import { createIndex, createTable, hasPrimaryKey } from './ddl.js';
import {
  duckdbDialect,
  mysqlDialect,
  postgresDialect,
  sapDialect,
  sqliteDialect,
} from './dialects.js';
import { Names, sqlNameRule } from './names.js';
import { planTables, type SqlTable, sqlTableOf } from './table-plan.js';

const DIALECTS = {
  sap: sapDialect,
  postgres: postgresDialect,
  sqlite: sqliteDialect,
  mysql: mysqlDialect,
  duckdb: duckdbDialect,
};

export interface DdlOptions {
  readonly dialect: keyof typeof DIALECTS;
  /** By default the table's own name. */
  readonly table?: string;
  /** The source fields that tell records apart. By default those marked `primaryKey`. */
  readonly keys?: readonly string[];
}

const ddlOptions = optionsOf<DdlOptions>({
  dialect: v.picklist(Object.keys(DIALECTS) as DdlOptions['dialect'][]),
  table: v.optional(sqlNameRule),
  keys: v.optional(v.array(v.string())),
});

/** SAP's ingestor keeps every array as JSON, and prints no NOT NULL. */
function sapTable(table: Table, keys: readonly string[]): SqlTable {
  const columns = keys.map((field) => table.columns[findColumn(table, field)]!);
  const planned = sqlTableOf({ table, keys: columns }, sapDialect, {
    keyParts: keys.length,
    isUnique: keys.length > 0,
  });
  return {
    ...planned,
    columns: planned.columns.map((column) => ({ ...column, isRequired: false })),
  };
}

/** The statements that create a table, its child tables and their keys. */
export function createTableStatements(
  table: Table,
  options: DdlOptions,
): Result<string[], LakeError> {
  return checkTable(table)
    .andThen(() => checkOptions(ddlOptions, options))
    .andThen(({ dialect, table: name = table.name, keys = primaryKeyOf(table) }) => {
      const names = new Names(DIALECTS[dialect]);
      return checkKeys(table, keys)
        .andThen(() =>
          dialect === 'sap'
            ? ok({ tables: [sapTable({ ...table, name }, keys)] })
            : planTables(table, { name, keys, hasSlices: false }, names.dialect),
        )
        .map(({ tables }) =>
          tables.flatMap((one) => [
            createTable(one, names, true),
            ...(one.key.length > 0 && !hasPrimaryKey(one) ? [createIndex(one, names)] : []),
          ]),
        );
    });
}
