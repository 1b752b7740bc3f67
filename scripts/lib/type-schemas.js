/** OpenAPI 3.0 schemas for the types of JSON. Any other type is an error, and never a loose schema. */
export class TypeSchemas {
  /** The exported object types that have been met, by name. */
  components = {};
  #named = new Map();
  #ts;
  #checker;
  #prefix;

  /** `prefix` keeps the names of components apart from the host's own. */
  constructor(ts, checker, prefix) {
    this.#ts = ts;
    this.#checker = checker;
    this.#prefix = prefix;
  }

  of(type) {
    const { TypeFlags } = this.#ts;
    if (type.flags & TypeFlags.Unknown) return {};
    if (type.isUnion()) return this.#ofUnion(type.types);
    if (type.isLiteral()) return { type: typeof type.value, enum: [type.value] };
    if (type.flags & TypeFlags.BooleanLiteral)
      return { type: 'boolean', enum: [this.#checker.typeToString(type) === 'true'] };
    if (this.#isString(type)) return { type: 'string' };
    if (type.flags & TypeFlags.Number) return { type: 'number' };
    if (this.#checker.isArrayType(type))
      return { type: 'array', items: this.of(this.#checker.getTypeArguments(type)[0]) };
    if (this.#checker.isTupleType(type) && this.#checker.getTypeArguments(type).length === 0)
      return { type: 'array', items: {}, maxItems: 0 };
    const isObject = type.flags & (TypeFlags.Object | TypeFlags.Intersection);
    if (isObject && !this.#checker.isTupleType(type) && type.getCallSignatures().length === 0)
      return this.#referenceTo(type) ?? this.ofObject(type);
    throw new Error(`The type ${this.#checker.typeToString(type)} has no schema.`);
  }

  ofObject(type) {
    const fields = type.getProperties();
    const required = fields
      .filter(({ flags }) => !(flags & this.#ts.SymbolFlags.Optional))
      .map(({ name }) => name);
    const others = type.getStringIndexType();
    return {
      type: 'object',
      ...(fields.length > 0 && {
        properties: Object.fromEntries(fields.map((field) => [field.name, this.#ofField(field)])),
      }),
      ...(required.length > 0 && { required }),
      ...(others && { additionalProperties: this.of(others) }),
    };
  }

  commentOn(symbol) {
    const parts = symbol.getDocumentationComment(this.#checker);
    return this.#ts.displayPartsToString(parts).replaceAll('\n', ' ') || undefined;
  }

  #ofField(field) {
    const schema = this.of(this.#checker.getTypeOfSymbol(field));
    const description = this.commentOn(field);
    return description ? { ...extensible(schema), description } : schema;
  }

  #ofUnion(types) {
    const { Null, Undefined } = this.#ts.TypeFlags;
    const members = types.filter(({ flags }) => !(flags & (Null | Undefined)));
    const schema = this.#ofAlternatives(members);
    return types.some(({ flags }) => flags & Null) ? nullable(schema) : schema;
  }

  #ofAlternatives(members) {
    if (members.length === 1) return this.of(members[0]);
    if (members.every(({ flags }) => flags & this.#ts.TypeFlags.BooleanLiteral))
      return { type: 'boolean' };
    if (members.every((member) => member.isStringLiteral()))
      return { type: 'string', enum: members.map(({ value }) => value) };
    if (members.every((member) => this.#isString(member))) return { type: 'string' };
    return { anyOf: members.map((member) => this.of(member)) };
  }

  /** Also `string & {}`, with which a list of known values is left open. */
  #isString(type) {
    const parts = type.isIntersection() ? type.types : [type];
    return parts.some(({ flags }) => flags & this.#ts.TypeFlags.StringLike);
  }

  #referenceTo(type) {
    const symbol = type.aliasSymbol ?? type.symbol;
    const [declaration] = symbol?.declarations ?? [];
    const isExported =
      declaration && this.#ts.getCombinedModifierFlags(declaration) & this.#ts.ModifierFlags.Export;
    if (!isExported || declaration.typeParameters) return undefined;
    const name = this.#prefix + symbol.name;
    if (!this.#named.has(name)) {
      this.#named.set(name, type);
      this.components[name] = { ...this.ofObject(type), description: this.commentOn(symbol) };
    }
    if (this.#named.get(name) !== type) throw new Error(`Two types are named ${symbol.name}.`);
    return { $ref: `#/components/schemas/${name}` };
  }
}

/** Whatever stands beside a `$ref` is ignored. */
function extensible(schema) {
  return schema.$ref ? { allOf: [schema] } : schema;
}

/** `nullable` widens only the `type` beside it, and not an `enum` or another schema. */
function nullable(schema) {
  if (schema.type)
    return { ...schema, nullable: true, ...(schema.enum && { enum: [...schema.enum, null] }) };
  return {
    anyOf: [...(schema.anyOf ?? [schema]), { type: 'object', nullable: true, enum: [null] }],
  };
}
