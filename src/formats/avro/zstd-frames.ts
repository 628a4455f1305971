const FRAME_MAGIC = 0xfd2fb528;
const RUN_LENGTH_BLOCK = 1;

export interface ZstdFrame {
  readonly bytes: Uint8Array;
  /** The low half of the content's XXH64, if the frame has it. */
  readonly checksum: number | undefined;
}

/** Cuts Zstandard data (RFC 8878) into its frames. Throws if it is not whole frames. */
export function zstdFrames(bytes: Uint8Array): ZstdFrame[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const frames: ZstdFrame[] = [];
  for (let at = 0; at < bytes.length;) {
    const start = at;
    if (view.getUint32(at, true) !== FRAME_MAGIC) throw new Error('It is not Zstandard.');
    const flags = view.getUint8(at + 4);
    const isSingleSegment = (flags >> 5) & 1;
    at += 6 - isSingleSegment + [0, 1, 2, 4][flags & 3]! + [isSingleSegment, 2, 4, 8][flags >> 6]!;
    for (let header = 0; (header & 1) === 0;) {
      header = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
      at += 3 + (((header >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : header >> 3);
    }
    const checksum = flags & 4 ? view.getUint32((at += 4) - 4, true) : undefined;
    frames.push({ bytes: bytes.subarray(start, at), checksum });
  }
  return frames;
}
