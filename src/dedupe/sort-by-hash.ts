const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/**
 * Sorts the first `count` numbers of `order` by their hashes, and keeps ties in their order. It
 * uses `spare` too, and returns whichever of the two has the result.
 */
export function sortByHash(
  hashes: Int32Array,
  order: Int32Array,
  spare: Int32Array,
  count: number,
): Int32Array {
  let differing = 0;
  for (let index = 1; index < count; index++) differing |= hashes[index]! ^ hashes[0]!;
  const places = new Int32Array(DIGITS);
  let from = order;
  let to = spare;
  for (let shift = 0; shift < 32 - Math.clz32(differing); shift += DIGIT_BITS) {
    places.fill(0);
    for (let index = 0; index < count; index++) places[(hashes[index]! >> shift) & (DIGITS - 1)]!++;
    for (let digit = 0, place = 0; digit < DIGITS; digit++) {
      const size = places[digit]!;
      places[digit] = place;
      place += size;
    }
    for (let index = 0; index < count; index++) {
      const item = from[index]!;
      to[places[(hashes[item]! >> shift) & (DIGITS - 1)]!++] = item;
    }
    [from, to] = [to, from];
  }
  return from;
}
