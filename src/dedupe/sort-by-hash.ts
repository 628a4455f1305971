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
  const bits = 32 - Math.clz32(differences(hashes, count));
  const digitBits = Math.ceil(bits / Math.ceil(bits / MOST_DIGIT_BITS)) | 0;
  const places = new Int32Array(1 << digitBits);
  let from = order;
  let to = spare;
  for (let shift = 0; shift < bits; shift += digitBits) {
    countDigits(hashes, count, shift, places.fill(0));
    toPlaces(places);
    distribute(hashes, from, to, count, shift, places);
    [from, to] = [to, from];
  }
  return from;
}

// Each loop has a function to itself. V8 compiles a long loop while it runs, and would start again for what follows it.

function differences(hashes: Int32Array, count: number): number {
  let differing = 0;
  for (let index = 1; index < count; index++) differing |= hashes[index]! ^ hashes[0]!;
  return differing;
}

function countDigits(hashes: Int32Array, count: number, shift: number, sizes: Int32Array): void {
  const mask = (sizes.length - 1) | 0;
  for (let index = 0; index < count; index++) sizes[(hashes[index]! >> shift) & mask]!++;
}

function toPlaces(sizes: Int32Array): void {
  for (let digit = 0, place = 0; digit < sizes.length; digit++) {
    const size = sizes[digit]!;
    sizes[digit] = place;
    place = (place + size) | 0;
  }
}

function distribute(
  hashes: Int32Array,
  from: Int32Array,
  to: Int32Array,
  count: number,
  shift: number,
  places: Int32Array,
): void {
  const mask = (places.length - 1) | 0;
  for (let index = 0; index < count; index++) {
    const item = from[index]!;
    to[places[(hashes[item]! >> shift) & mask]!++] = item;
  }
}
