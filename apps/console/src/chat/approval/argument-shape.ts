/** The part of JSON Schema that decides what a form shows. A description is for the model, and the server judges the rest. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

export interface Member {
  key: string;
  /** A map's key is somebody's text, not a name from the code. */
  isEntry: boolean;
  schema: Schema;
  isRequired: boolean;
}

type Control =
  | { kind: 'text' | 'number' | 'boolean' }
  | { kind: 'choice'; options: unknown[] }
  | { kind: 'list'; fixedItems: Schema[]; item: Schema }
  /** `entry` is set for a map, whose keys a person chooses. */
  | { kind: 'group'; members: Member[]; entry?: Schema };

export type Shape = Control & Pick<Schema, 'title'> & { isNullable: boolean };

/** A remote tool's schema is anybody's, and may refer to itself without end. */
const MAX_DEPTH = 6;

/** Reads a tool's input schema one value at a time, so that a recursive one costs nothing. */
export class ArgumentShapes {
  constructor(readonly root: Schema) {}

  /** Where the schema is silent or does not fit, the value decides. */
  of(schema: Schema, value: unknown): Shape {
    const all = this.variantsOf(schema);
    const variants = all.filter((variant) => variant.type !== 'null');
    const isPresent = value !== undefined && value !== null;
    const chosen = (isPresent ? variants.find((each) => fits(each, value)) : variants[0]) ?? {};
    return {
      title: schema.title ?? chosen.title,
      isNullable: variants.length < all.length || value === null,
      ...controlFor(chosen, variants, value),
    };
  }

  /** What a value starts as when a person adds it. */
  blank(schema: Schema, depth = 0): unknown {
    if (schema.default !== undefined && schema.default !== null) return schema.default;
    const shape = this.of(schema, undefined);
    if (shape.kind === 'choice') return shape.options[0];
    if (shape.kind !== 'group')
      return { text: '', number: 0, boolean: false, list: [] }[shape.kind];
    const required = shape.members.filter(({ isRequired }) => isRequired && depth < MAX_DEPTH);
    return Object.fromEntries(
      required.map(({ key, schema }) => [key, this.blank(schema, depth + 1)]),
    );
  }

  private variantsOf(schema: Schema, seen = new Set<Schema>()): Schema[] {
    if (seen.has(schema)) return [];
    seen.add(schema);
    const inner = schema.$ref ? [this.target(schema.$ref)] : (schema.anyOf ?? schema.oneOf);
    if (inner && !schema.properties) return inner.flatMap((each) => this.variantsOf(each, seen));
    return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
  }

  private target(reference: string): Schema {
    const found = reference
      .split('/')
      .slice(1)
      .reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), this.root);
    return isRecord(found) ? found : {};
  }
}

function controlFor(schema: Schema, variants: Schema[], value: unknown): Control {
  if (optionsOf(schema).length > 0) {
    return { kind: 'choice', options: variants.flatMap(optionsOf) };
  }
  const type = schema.type ?? typeOf(value);
  if (type === 'array') {
    return { kind: 'list', fixedItems: schema.prefixItems ?? [], item: schema.items ?? {} };
  }
  if (type === 'object') {
    return { kind: 'group', members: membersOf(schema, variants, value), entry: entryOf(schema) };
  }
  if (type === 'number' || type === 'integer') return { kind: 'number' };
  return { kind: type === 'boolean' ? 'boolean' : 'text' };
}

function membersOf(schema: Schema, variants: Schema[], value: unknown): Member[] {
  const { properties, required = [] } = schema;
  const entry = entryOf(schema);
  const declared = new Map(Object.entries(properties ?? {}));
  const keys = new Set([...declared.keys(), ...Object.keys(isRecord(value) ? value : {})]);
  return [...keys].map((key) => {
    const own = declared.get(key) ?? entry ?? {};
    // The tag of a union offers the tags of the other variants too.
    const tags = variants.flatMap((variant) => optionsOf(variant.properties?.[key] ?? {}));
    return {
      key,
      isEntry: entry !== undefined && !declared.has(key),
      schema: own.const === undefined ? own : { ...own, const: undefined, enum: tags },
      // Without a declaration there would be no way to add it again.
      isRequired: !(properties ?? entry) || required.includes(key),
    };
  });
}

function entryOf({ additionalProperties }: Schema): Schema | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

function fits(schema: Schema, value: unknown): boolean {
  const options = optionsOf(schema);
  if (options.length > 0) return options.includes(value);
  const type = schema.type === 'integer' ? 'number' : schema.type;
  if (type !== undefined && type !== typeOf(value)) return false;
  return Object.entries(schema.properties ?? {}).every(
    ([key, member]) =>
      member.const === undefined || (isRecord(value) && member.const === value[key]),
  );
}

function optionsOf(schema: Schema): unknown[] {
  const options = schema.const === undefined ? (schema.enum ?? []) : [schema.const];
  return options.filter((option) => typeof option !== 'object');
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeOf(value) === 'object';
}
