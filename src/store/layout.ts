import type { Result } from 'neverthrow';
import * as v from 'valibot';
import type { LakeError } from '../base/errors.js';
import { checkOptions, type OptionRules, optionsOf } from '../base/options.js';

// The paths of the stored format. docs/stored-format.md describes it.

export const FORMAT_VERSION = 1;
export const CATALOG = 'Catalog';
export const RAW = 'Raw';
export const SCHEDULER = 'Scheduler';
const ENRICHED = 'Enriched';
const CURATED = 'Curated';
/** Empty files that make the other zones exist before they hold anything. */
export const ZONE_MARKERS = [RAW, ENRICHED, CURATED].map((zone) => `${zone}/.zone`);
export const STORE_FILE = `${CATALOG}/store.json`;

export interface DataSetName {
  readonly model: string;
  readonly entity: string;
}

const NAME = /^[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_. -]{0,58}[\p{L}\p{M}\p{N}_-])?$/u;

export const nameRule = v.pipe(
  v.string(),
  v.regex(
    NAME,
    'must be up to 60 letters, digits and "_", with "-", "." or spaces only between them.',
  ),
  v.check((text) => text.toLowerCase() !== 'store.json', "is the name of the store's own file."),
);

export const nameRules: OptionRules<DataSetName> = { model: nameRule, entity: nameRule };

const dataSetName = optionsOf(nameRules);

/** Takes any object that has the two names, such as a summary or a definition. */
export function checkName(given: DataSetName): Result<DataSetName, LakeError> {
  return checkOptions(dataSetName, { model: given?.model, entity: given?.entity }, 'invalid-name');
}

export function showName({ model, entity }: DataSetName): string {
  return `${model}/${entity}`;
}

export function catalogFolder(name: DataSetName): string {
  return `${CATALOG}/${showName(name)}`;
}

export function curatedFolder(name: DataSetName): string {
  return `${CURATED}/${showName(name)}`;
}

export function enrichedFolder(name: DataSetName): string {
  return `${ENRICHED}/${showName(name)}`;
}

/** Padded, so that the order of the names is the order of the runs. */
export function numbered(sequence: number, extension = 'json'): string {
  return `${String(sequence).padStart(10, '0')}.${extension}`;
}

export function manifestPath(name: DataSetName, sequence: number): string {
  return `${catalogFolder(name)}/${numbered(sequence)}`;
}

export function journalPath(folder: string, sequence: number): string {
  return `${folder}/${numbered(sequence)}`;
}

export function sequenceOf(fileName: string): number | undefined {
  return /^\d{10}\.json$/.test(fileName) ? parseInt(fileName, 10) : undefined;
}

export function commitTokenOf(dataSetId: string, sequence: number): string {
  return `${dataSetId}:${sequence}`;
}

export function sequenceInToken(commitToken: string): number {
  return Number(commitToken.split(':').at(-1));
}

export function snapshotsFolder(name: DataSetName): string {
  return `${catalogFolder(name)}/snapshots`;
}

/** Sorts by time, and has enough randomness for writers that start together. */
export function newId(now: number): string {
  const time = new Date(now).toISOString().replace(/[-:.]/g, '');
  return `${time}-${crypto.getRandomValues(new Uint8Array(5)).toHex()}`;
}

/** When a run or a snapshot began, by its folder's name. NaN for any other name. */
export function timeOfId(name: string): number {
  const [, ...parts] =
    /^(?:snapshot-)?(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z-/.exec(name) ?? [];
  const [year = NaN, month = NaN, ...rest] = parts.map(Number);
  return Date.UTC(year, month - 1, ...rest);
}
