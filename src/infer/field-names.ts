const AVRO_NAME = /^[A-Za-z_]\w*$/;

/** Hands out names that differ in more than letter case. */
export class UniqueNames {
  private readonly taken = new Set<string>();
  private readonly nextNumbers = new Map<string, number>();

  has(name: string): boolean {
    return this.taken.has(name.toLowerCase());
  }

  take(wanted: string): string {
    let name = wanted;
    let number = this.nextNumbers.get(wanted) ?? 2;
    while (this.has(name)) name = `${wanted}_${number++}`;
    this.nextNumbers.set(wanted, number);
    this.taken.add(name.toLowerCase());
    return name;
  }
}

export function isAvroName(text: string): boolean {
  return AVRO_NAME.test(text);
}

/** A label's words, in their own script, as a column's name. It is empty if there are none. */
export function readableName(label: string): string {
  return isAvroName(label)
    ? label
    : (label.normalize().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join('_');
}

/** Avro's names are ASCII, so a label in another script gets a numbered one. */
export function avroName(label: string, number: number): string {
  const plain = readableName(label)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/^(?=\d)/, '_');
  return isAvroName(plain) ? plain : `field_${number}`;
}

/** A file's own schema, with each field that has no Avro name under one, and labelled as a header would be. */
export function withAvroNames(schema: object): object {
  return JSON.parse(JSON.stringify(schema), (key, fields: unknown) => {
    if (key !== 'fields' || !Array.isArray(fields)) return fields;
    const names = new UniqueNames();
    const all = fields as { name: string }[];
    for (const { name } of all) if (isAvroName(name)) names.take(name);
    return all.map((field, index) => {
      const { name: label } = field;
      if (isAvroName(label)) return field;
      return { ...field, name: names.take(avroName(label, index + 1)), label };
    });
  }) as object;
}
