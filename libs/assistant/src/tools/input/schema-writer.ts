import type { Type } from '@nestjs/common';
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import {
  type Discriminator,
  listAt,
  SWAGGER_KEY,
  swaggerNameOf,
  type SwaggerOptions,
} from './decorator-metadata.js';
import {
  type DtoField,
  fieldsOf,
  hasRule,
  isClass,
  isComposed,
  isDto,
  swaggerTypeOf,
} from './dto-fields.js';
import { copiedKeywords, joined, nullable, objectOf } from './schema-parts.js';
import { standardJsonSchemaOf, type StandardSchema, standardSchemaOf } from './standard-schema.js';
import {
  CONDITION,
  DATE_TIME,
  enumValuesOf,
  keywordsOf,
  NULLABLE,
  oneOf,
} from './validation-rules.js';

const SCALARS = new Map<unknown, JsonObject>([
  [String, { type: 'string' }],
  [Number, { type: 'number' }],
  [Boolean, { type: 'boolean' }],
  [BigInt, { type: 'integer' }],
  [Date, DATE_TIME],
  [Array, { type: 'array', items: {} }],
  ['file', { type: 'string', format: 'binary' }],
]);
const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

const PLAIN_TYPES = ['string', 'number', 'integer', 'boolean'];

/**
 * Writes one JSON Schema from a host's classes, Swagger options and Standard Schemas. Each class that
 * lies inside another is written once, under `$defs`, so a class that holds itself comes to an end.
 */
export class SchemaWriter {
  private readonly definitions = new Map<string, Json>();
  private readonly names = new Map<unknown, string>();
  /** The classes that `getSchemaPath` may refer to. */
  private readonly models = new Map<string, Type>();

  constructor(private readonly fieldsOfDto: (dto: Type) => DtoField[] = fieldsOf) {}

  /** `root` with the definitions that it refers to. */
  finish(root: JsonObject): JsonObject {
    const used = new Map<string, Json>();
    const collect = (part: Json): void => {
      for (const [, name = ''] of JSON.stringify(part).matchAll(/"\$ref":"#\/\$defs\/(\w+)/g)) {
        const definition = this.definitions.get(name);
        if (definition === undefined || used.has(name)) continue;
        used.set(name, definition);
        collect(definition);
      }
    };
    collect(root);
    return used.size === 0 ? root : { ...root, $defs: Object.fromEntries(used) };
  }

  /** Takes note of the `@ApiExtraModels` of a class or a method. */
  addModelsOf(target: object): void {
    this.addModels(listAt(SWAGGER_KEY.extraModels, target));
  }

  addModels(types: unknown[]): void {
    for (const type of types.filter(isClass)) this.models.set(swaggerNameOf(type), type);
  }

  /** What `schema` refers to, if it is a reference. */
  opened(schema: JsonObject): JsonObject {
    const { $ref, ...beside } = schema;
    const target = typeof $ref === 'string' && this.definitions.get($ref.replace('#/$defs/', ''));
    return isRecord(target) ? { ...this.opened(target), ...beside } : schema;
  }

  /** Empty for a type that says nothing, as that of an interface does. */
  ofType(type: unknown): JsonObject {
    if (Array.isArray(type)) return { type: 'array', items: this.ofType(type[0]) };
    const scalar = SCALARS.get(type);
    if (scalar) return scalar;
    if (typeof type === 'string') {
      const name = type.toLowerCase();
      return JSON_TYPES.includes(name) ? { type: name } : {};
    }
    const standard = standardSchemaOf(type);
    if (standard) return this.ofStandard(standard, isClass(type) ? type.name : 'Input');
    if (isClass(type) && this.fieldsOfDto(type).length > 0)
      return this.reference(type, type.name, () => this.ofDto(type));
    if (!isRecord(type)) return {};
    // The plugin writes an object literal's fields out, and SWC records an enum as itself.
    return Object.values(type).some(isRecord)
      ? this.ofSwagger({ type: 'object', properties: type })
      : oneOf(enumValuesOf(type));
  }

  /** From the options of a decorator, or from an OpenAPI schema inside them. */
  ofSwagger(options: SwaggerOptions): JsonObject {
    const { ofValue, ofWhole } = copiedKeywords(options);
    const type = swaggerTypeOf(options);
    const isList = options.isArray === true || [Array, 'array'].includes(type as string);
    const [held] = Array.isArray(type)
      ? (type as unknown[])
      : [isList && isListType(type) ? undefined : type];
    const value = joined(
      this.ofType(held),
      this.structureOf(options),
      isRecord(options.items) ? this.ofSwagger(options.items) : {},
      ofValue,
    );
    const isMany = isList || Array.isArray(type) || isRecord(options.items);
    const schema = joined(isMany ? { type: 'array', items: value } : value, ofWhole);
    return options.nullable === true ? nullable(schema) : schema;
  }

  ofField(field: DtoField): JsonObject {
    const { swagger, transformation, container, initial } = field;
    const { discriminator } = transformation;
    this.addModels([field.type, ...(discriminator?.subTypes.map(({ value }) => value) ?? [])]);
    if (isWrittenAsText(field)) return this.ofSwagger(swagger);

    const type = discriminator || isComposed(field) ? undefined : field.type;
    const documented = this.ofSwagger({
      ...swagger,
      type: container ? [type] : type,
      // What `@Type` names is what gets validated.
      ...((discriminator ?? (!isComposed(field) && isDto(field.type))) && NO_STRUCTURE),
      isArray: false,
      nullable: false,
    });
    const rules = field.rules.filter(({ isConditional }) => !isConditional);
    const [ofEach, ofAll] = [true, false].map((isOfEach) =>
      joined(...rules.filter(({ each }) => !container || each === isOfEach).map(keywordsOf)),
    );
    const { items, ...outside } = documented;
    let value = joined(
      container ? (items as JsonObject) : documented,
      discriminator ? this.ofSubTypes(discriminator) : {},
      ofEach ?? {},
    );
    if (hasRule(field, 'isNotEmpty') && value.type === 'string' && !value.enum && !value.format)
      value = { minLength: 1, ...value };

    let schema = value;
    if (container === 'list')
      schema = { ...joined(outside, ofAll ?? {}), type: 'array', items: value };
    if (container === 'map') schema = { ...outside, type: 'object', additionalProperties: value };
    // An initial value is what a `@Transform` gives, which need not be what it takes.
    if (initial !== undefined && initial !== null && !transformation.isCustom)
      schema = { ...schema, ...copiedKeywords({ default: initial }).ofWhole };
    // This is how an update says that a field may be cleared.
    const isClearable =
      field.isUnion &&
      hasRule(field, CONDITION) &&
      initial === undefined &&
      PLAIN_TYPES.includes(schema.type as string) &&
      !schema.enum;
    return swagger.nullable === true || isClearable || hasRule(field, NULLABLE)
      ? nullable(schema)
      : schema;
  }

  private ofDto(dto: Type): JsonObject {
    this.addModels([dto]);
    this.addModelsOf(dto);
    return objectOf(
      this.fieldsOfDto(dto).map((field) => ({ ...field, schema: this.ofField(field) })),
    );
  }

  private ofSubTypes({ property, subTypes }: Discriminator): JsonObject {
    const anyOf = subTypes.map((subType) => {
      const { name, value: dto } = subType;
      const tag = {
        type: 'object',
        properties: { [property]: oneOf([name]) },
        required: [property],
      };
      return this.reference(subType, dto.name, () => joined(this.ofDto(dto), tag));
    });
    return { anyOf };
  }

  private structureOf(options: SwaggerOptions): JsonObject {
    const { $ref, properties, additionalProperties: others, enum: values } = options;
    const parts: JsonObject[] = [];
    if (typeof $ref === 'string') {
      const model = this.models.get($ref.slice($ref.lastIndexOf('/') + 1));
      parts.push(model ? this.ofType(model) : { type: 'object' });
    }
    for (const keyword of ['oneOf', 'anyOf', 'allOf']) {
      const members: unknown = options[keyword];
      if (!Array.isArray(members)) continue;
      const schemas = members.filter(isRecord).map((member) => this.ofSwagger(member));
      // Members written for a document often overlap, which `oneOf` would refuse.
      const union = { [keyword === 'allOf' ? keyword : 'anyOf']: schemas };
      parts.push(schemas.length > 1 ? union : { ...schemas[0] });
    }
    if (isRecord(properties)) {
      const listed: unknown[] = Array.isArray(options.required) ? options.required : [];
      const fields = Object.entries(properties).flatMap(([name, field]) => {
        if (!isRecord(field) || field.readOnly === true) return [];
        const isRequired = listed.includes(name) || (field.selfRequired ?? field.required) === true;
        return { name, isRequired, schema: this.ofSwagger(field) };
      });
      parts.push(objectOf(fields));
    }
    if (others === true || isRecord(others))
      parts.push({
        type: 'object',
        additionalProperties: others === true || this.ofSwagger(others),
      });
    if (values)
      parts.push(
        oneOf(enumValuesOf(typeof values === 'function' ? (values as () => unknown)() : values)),
      );
    return joined(...parts);
  }

  /** Its own references start at its own root, so they are pointed at where its parts now are. */
  private ofStandard(standard: StandardSchema, wanted: string): JsonObject {
    return this.reference(standard, wanted, (rootName) => {
      const { $defs, $id: _id, ...root } = standardJsonSchemaOf(standard);
      const inner = Object.entries(isRecord($defs) ? $defs : {});
      const names = new Map(inner.map(([name]) => [name, this.reserve(name)]));
      const moved = (part: Json): JsonObject =>
        JSON.parse(JSON.stringify(part), (key, value: unknown) => {
          if (key !== '$ref' || typeof value !== 'string' || !value.startsWith('#')) return value;
          const [, first, second = '', ...rest] = value.split('/');
          const name =
            first === '$defs' && names.get(second.replaceAll('~1', '/').replaceAll('~0', '~'));
          return name
            ? ['#/$defs', name, ...rest].join('/')
            : `#/$defs/${rootName}${value.slice(1)}`;
        }) as JsonObject;
      for (const [name, part] of inner) this.definitions.set(names.get(name) ?? name, moved(part));
      return moved(root);
    });
  }

  private reference(key: unknown, wanted: string, write: (name: string) => JsonObject): JsonObject {
    let name = this.names.get(key);
    if (name === undefined) {
      this.names.set(key, (name = this.reserve(wanted)));
      this.definitions.set(name, write(name));
    }
    return { $ref: `#/$defs/${name}` };
  }

  /** Two classes may have one name. */
  private reserve(wanted: string): string {
    const plain = wanted.replace(/\W/g, '') || 'Object';
    let name = plain;
    for (let count = 2; this.definitions.has(name); count++) name = `${plain}${count}`;
    this.definitions.set(name, {});
    return name;
  }
}

const NO_STRUCTURE = { oneOf: undefined, anyOf: undefined, allOf: undefined, items: undefined };

function isListType(type: unknown): boolean {
  return type === Array || type === 'array';
}

/** Swagger says that it is text, of which a `@Transform` makes a list or an object, as is usual in a query. */
function isWrittenAsText({ swagger, transformation, container, type }: DtoField): boolean {
  const isText = [String, 'string'].includes(swaggerTypeOf(swagger) as string) && !swagger.isArray;
  return isText && transformation.isCustom && (container !== undefined || isDto(type));
}
