import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { schemaOf } from '../support/helpers.js';

export const dataPath = (path) => join(process.env.CONFORMANCE_DATA, path);
export const dataText = (path) => readFileSync(dataPath(path), 'utf8');

/** The columns of an OurAirports file: `id` is its key, and all others may be empty. */
function airportSchema(columns) {
  const types = Object.entries(columns).flatMap(([type, names]) =>
    names.split(' ').map((name) => [name, ['null', type]]),
  );
  return schemaOf({ id: 'long', ...Object.fromEntries(types) }, { id: { primaryKey: true } });
}

export const AIRPORT_FILES = [
  {
    entity: 'navaids',
    file: 'navaids.csv',
    rows: 11_008,
    triples: 169_615,
    schema: airportSchema({
      string: 'filename ident name type iso_country dme_channel usageType power associated_airport',
      int: 'frequency_khz elevation_ft dme_frequency_khz dme_elevation_ft',
      double:
        'latitude_deg longitude_deg dme_latitude_deg dme_longitude_deg slaved_variation_deg magnetic_variation_deg',
    }),
    fields: { iso_country: { iri: 'country/{iso_country}' } },
  },
  {
    entity: 'regions',
    file: 'regions.csv',
    rows: 3987,
    triples: 35_483,
    schema: airportSchema({
      string: 'code local_code name continent iso_country wikipedia_link keywords',
    }),
    fields: { iso_country: { iri: 'country/{iso_country}' } },
  },
  {
    entity: 'countries',
    file: 'countries.csv',
    rows: 249,
    triples: 1727,
    schema: airportSchema({ string: 'code name continent wikipedia_link keywords' }),
    subject: 'country/{code}',
  },
  {
    entity: 'frequencies',
    file: 'frequencies-2026-08-22.csv',
    rows: 30_340,
    triples: 211_288,
    schema: airportSchema({
      long: 'airport_ref',
      string: 'airport_ident type description',
      double: 'frequency_mhz',
    }),
  },
];
