import { err, okAsync, type Result } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { CHUNK_BYTES } from '../base/chunks.js';
import type { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { type JsonHints, toJsonText } from '../model/values/json-text.js';
import { tableOfSchema } from '../table/build-table.js';
import { cancelled } from '../work/interrupt.js';
import type { Copied, Copy } from './copy-task.js';
import type { StoredDefinition } from './definition.js';
import type { Item, NextItem, StreamInput } from './open-source.js';

/** Every name that a schema may read a member by, and more. */
function namesIn(schema: object | undefined): string[] {
  const names = new Set<string>();
  JSON.stringify(
    schema,
    (_, value: unknown) => (typeof value === 'string' && names.add(value), value),
  );
  return [...names];
}

/** Writes objects as JSON while the run reads the objects themselves, so that landing changes no value and no error. */
export class ObjectLanding {
  readonly input: StreamInput;
  private readonly lines = new ByteBuffer();
  /** Pages are a document each. Records go in one array, since a record may itself be an array. */
  private readonly isPaged: boolean;
  private readonly hints: JsonHints;
  private writing: Outcome<void> = okAsync();
  private failure: LakeError | undefined;
  private count = 0;

  constructor(
    input: StreamInput,
    { schema, records }: StoredDefinition,
    private readonly copy: Copy,
  ) {
    this.isPaged = records !== undefined;
    const type =
      schema && !this.isPaged ? tableOfSchema(schema).unwrapOr(undefined)?.record : undefined;
    this.hints = { type, getters: namesIn(schema) };
    this.input = { ...input, begin: (isSample) => this.watched(input.begin(isSample)) };
  }

  /** A write that failed ends the reading as a failure of the source, which it is not. */
  explain(error: LakeError): Result<never, LakeError> {
    return err(this.failure ?? error);
  }

  finish(): Outcome<Copied> {
    this.lines.appendText(this.isPaged ? '\n' : '\n]\n');
    return this.flush().andThen(() => this.copy.finish());
  }

  async abort(): Promise<void> {
    this.writing = this.writing.andThen(() => err(cancelled()));
    await this.writing;
    await this.copy.abort();
  }

  /** The input may be read more than once, and each item is written when it first comes. */
  private watched(next: NextItem): NextItem {
    let index = 0;
    const note = (item: Item): Item | Promise<Item> => {
      if (item.done || index++ < this.count) return item;
      const [opening, between] = this.isPaged ? ['', '\n'] : ['[\n', ',\n'];
      this.lines.appendText(
        (this.count++ === 0 ? opening : between) + toJsonText(item.value, this.hints),
      );
      if (this.lines.length < CHUNK_BYTES) return item;
      return this.flush().match(
        () => item,
        (error) => {
          throw (this.failure = error);
        },
      );
    };
    return () => {
      const coming = next();
      return 'then' in coming ? coming.then(note) : note(coming);
    };
  }

  private flush(): Outcome<void> {
    const bytes = this.lines.filled().slice();
    this.lines.length = 0;
    return (this.writing = this.writing.andThen(() => this.copy.write(bytes)));
  }
}
