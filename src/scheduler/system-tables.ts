import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { suggest } from '../base/suggest.js';
import { JOB_KEYS } from '../cron/job-properties.js';
import type { CronJob } from '../cron/job.js';
import type { SchedulerEvent } from './state.js';

export interface JobStatus extends CronJob {
  readonly graph: string;
  readonly status: 'waiting' | 'running' | 'retrying' | 'paused' | 'disabled';
  /** When it will next be attempted, in ISO, if that is known. */
  readonly nextRun?: string;
}

export interface SystemTables {
  /** Newest first. */
  readonly events: readonly SchedulerEvent[];
  readonly jobs: readonly JobStatus[];
}

const QUERY =
  /^\s*SELECT\s*(\*|(?:[?$]?\w+\b[\s,]*)+?)\s*(?:WHERE\s*)?\{\s*table\s*(['"])(\w+)\2\s*\}\s*(?:LIMIT\s+(\d+)\s*)?$/i;
const EVENT_COLUMNS = [
  'time',
  'kind',
  'graph',
  'job',
  'slot',
  'attempt',
  'process',
  'code',
  'message',
];
const TABLES = new Map<
  string,
  [columns: string[], rows: (tables: SystemTables) => readonly object[]]
>([
  ['sth_cron_events', [EVENT_COLUMNS, ({ events }) => events]],
  ['sth_cron_errors', [EVENT_COLUMNS, ({ events }) => events.filter(({ code }) => code)]],
  ['sth_cron_jobs', [['graph', 'name', 'status', 'nextRun', ...JOB_KEYS], ({ jobs }) => jobs]],
]);

/** Answers AnzoGraph's form of a query over a system table. */
export function queryTables(
  query: string,
  tables: SystemTables,
): Result<Record<string, unknown>[], LakeError> {
  const [, list, , name = '', limit] = QUERY.exec(String(query)) ?? [];
  if (list === undefined)
    return fail(
      'invalid-statement',
      "Write SELECT * WHERE { table 'sth_cron_events' }, perhaps with variables in place of * and a LIMIT.",
    );
  const [columns, rowsOf] = TABLES.get(name) ?? [];
  if (!columns)
    return fail(
      'invalid-statement',
      `There is no table ${quote(name)}. ${suggest(name, [...TABLES.keys()])}`,
    );
  const wanted = list.match(/\w+/g) ?? columns;
  const unknown = wanted.find((column) => !columns.includes(column));
  if (unknown)
    return fail(
      'invalid-statement',
      `The table has no column ${quote(unknown)}. ${suggest(unknown, columns)}`,
    );
  const rows = rowsOf!(tables).slice(0, Number(limit ?? Infinity)) as Record<string, unknown>[];
  return ok(
    rows.map((row) =>
      Object.fromEntries(
        wanted.flatMap((column) => (row[column] === undefined ? [] : [[column, row[column]]])),
      ),
    ),
  );
}
