import { ok, type Result } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';

/** These are options of the scheduler too. */
export interface CronSettings {
  readonly graphs: readonly string[];
  readonly recheckMillis?: number;
}

const SETTING = /^\s*(cron_graphs(?:_recheck)?)\s*=(.*?)(?:\s#.*)?$/i;

/** Reads `cron_graphs` and `cron_graphs_recheck` from AnzoGraph's settings.conf. Of a repeated one, the last counts. */
export function parseSettings(text: string): Result<CronSettings, LakeError> {
  if (typeof text !== 'string')
    return fail('invalid-options', 'Expected the text of settings.conf.');
  let settings: CronSettings = { graphs: [] };
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, name, given] = SETTING.exec(line) ?? [];
    const value = given?.trim().replace(/^"(.*)"$/, '$1');
    if (value === undefined) continue;
    if (name!.toLowerCase() === 'cron_graphs') {
      const graphs = value.split(',').map((graph) => graph.trim().replace(/^<(.*)>$/, '$1'));
      settings = { ...settings, graphs: graphs.filter(Boolean) };
    } else if (/^[1-9]\d{0,8}$/.test(value)) {
      settings = { ...settings, recheckMillis: Number(value) * 1000 };
    } else {
      return fail(
        'invalid-options',
        'cron_graphs_recheck must be a number of seconds, from 1 up.',
        { location: { line: index + 1, value } },
      );
    }
  }
  return ok(settings);
}
