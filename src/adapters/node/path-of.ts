import { fileURLToPath } from 'node:url';

/** A URL that is not of a file stays a URL, as text. */
export function pathOf<T>(place: T | URL): T | string {
  if (!(place instanceof URL)) return place;
  return place.protocol === 'file:' ? fileURLToPath(place) : place.href;
}
