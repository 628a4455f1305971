const MOST_DIGIT_BITS = 12;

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
  const bits = 32 - Math.clz32(differing);
  const digitBits = Math.ceil(bits / Math.ceil(bits / MOST_DIGIT_BITS)) | 0;
  let from = order;
  let to = spare;
  for (let shift = 0; shift < bits; shift += digitBits) {
    sortByDigit(hashes, from, to, count, shift, (1 << digitBits) - 1);
    [from, to] = [to, from];
  }
  return from;
}

function sortByDigit(
  hashes: Int32Array,
  from: Int32Array,
  to: Int32Array,
  count: number,
  shift: number,
  mask: number,
): void {
  const places = new Int32Array(mask + 1);
  for (let index = 0; index < count; index++) places[(hashes[index]! >> shift) & mask]!++;
  for (let digit = 0, place = 0; digit <= mask; digit++) {
    const size = places[digit]!;
    places[digit] = place;
    place = (place + size) | 0;
  }
  for (let index = 0; index < count; index++) {
    const item = from[index]!;
    to[places[(hashes[item]! >> shift) & mask]!++] = item;
  }
}
