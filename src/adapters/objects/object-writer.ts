import { ByteBuffer } from '../../base/byte-buffer.js';
import type { Outcome } from '../../base/results.js';
import type { FileWriter } from '../../ports/file-store.js';
import type { Bucket, Upload } from './bucket.js';
import { confirmed, request } from './requests.js';

/** S3 takes up to 10,000 parts of at least 5 MiB, and Azure 50,000. Doubling them now and then lifts the limit to terabytes. */
const PART_BYTES = 8 * 1024 * 1024;
const PARTS_OF_ONE_SIZE = 1000;
/** A larger one gets room for a whole part at once, since growing to it in steps stalls the host. */
const SMALL_FILE_BYTES = 512 * 1024;

/** Sends one part while the next fills. A small file takes a single request. */
export class ObjectWriter implements FileWriter {
  private readonly writeId = crypto.randomUUID();
  private filling = new ByteBuffer();
  private sent = new ByteBuffer();
  private upload: Promise<Upload> | undefined;
  private sending = Promise.resolve();
  private parts = 0;
  private state: 'open' | 'finishing' | 'ended' = 'open';

  constructor(
    private readonly bucket: Bucket,
    private readonly key: string,
  ) {}

  write(bytes: Uint8Array): Outcome<void> {
    return request(this.bucket, this.key, async () => {
      for (let at = 0; at < bytes.length;) {
        // Some servers want all parts but the last to be of one size.
        const size = PART_BYTES * 2 ** Math.floor(this.parts / PARTS_OF_ONE_SIZE);
        if (this.parts > 0 || this.filling.length >= SMALL_FILE_BYTES)
          this.filling.reserve(size - this.filling.length);
        this.filling.append(bytes.subarray(at, (at += size - this.filling.length)));
        if (this.filling.length === size) await this.sendPart();
      }
    });
  }

  finish(): Outcome<void> {
    const { bucket, key, writeId } = this;
    return request(bucket, key, async () => {
      if (this.upload && this.filling.length > 0) await this.sendPart();
      await this.sending;
      const upload = await this.upload;
      this.state = 'finishing';
      await confirmed(bucket, key, writeId, () =>
        upload ? upload.complete() : bucket.put(key, this.filling.filled(), writeId, false),
      );
      this.end();
    });
  }

  async abort(): Promise<void> {
    const { state } = this;
    if (state === 'ended') return;
    this.end();
    // A part that arrived after the abort would be kept, and billed.
    await Promise.allSettled([this.sending]);
    await Promise.allSettled([this.upload?.then((upload) => upload.abort())]);
    if (state === 'finishing') await Promise.allSettled([this.bucket.delete(this.key)]);
  }

  private end(): void {
    this.state = 'ended';
    this.filling = this.sent = new ByteBuffer(0);
  }

  private async sendPart(): Promise<void> {
    const upload = await (this.upload ??= this.bucket.startUpload(this.key, this.writeId));
    await this.sending;
    [this.sent, this.filling] = [this.filling, this.sent];
    this.filling.length = 0;
    this.sending = upload.add(++this.parts, this.sent.filled());
    this.sending.catch(() => {});
  }
}
