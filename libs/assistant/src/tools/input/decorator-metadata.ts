// What Swagger's and class-transformer's decorators leave behind, which neither package has a public way
// to read. `schema-writer.spec.ts` uses the real decorators, and fails when these parts move.
import type { Type } from '@nestjs/common';
import { TransformationType } from 'class-transformer';
// @ts-expect-error The package keeps this file's declaration in another folder.
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import type { MetadataStorage } from 'class-transformer/types/MetadataStorage.js';

/** Written out, since `@nestjs/swagger` need not be installed. */
export const SWAGGER_KEY = {
  operation: 'swagger/apiOperation',
  parameters: 'swagger/apiParameters',
  consumes: 'swagger/apiConsumes',
  produces: 'swagger/apiProduces',
  extraModels: 'swagger/apiExtraModels',
  schema: 'swagger/apiSchema',
  property: 'swagger/apiModelProperties',
  properties: 'swagger/apiModelPropertiesArray',
  hidden: 'swagger/apiModelPropertyHidden',
};

/** The static method that Swagger's CLI plugin adds to a class. */
const PLUGIN_FACTORY = '_OPENAPI_METADATA_FACTORY';

/** What `@ApiProperty`, `@ApiQuery` and their like were given. */
export type SwaggerOptions = Record<string, unknown>;

export function listAt<Item>(key: string, target: object): Item[] {
  return (Reflect.getMetadata(key, target) as Item[] | undefined) ?? [];
}

/** The name by which `getSchemaPath` refers to a class. */
export function swaggerNameOf(dto: Type): string {
  const given = Reflect.getOwnMetadata(SWAGGER_KEY.schema, dto) as { name?: string }[] | undefined;
  return given?.at(-1)?.name ?? dto.name;
}

/** By property. A subclass's options go over its parent's, and a decorator's over the plugin's. */
export function swaggerPropertiesOf(dto: Type): Map<string, SwaggerOptions> {
  const parent = Object.getPrototypeOf(dto) as Type;
  const properties = parent.prototype
    ? swaggerPropertiesOf(parent)
    : new Map<string, SwaggerOptions>();
  const factory =
    Object.hasOwn(dto, PLUGIN_FACTORY) && (Reflect.get(dto, PLUGIN_FACTORY) as unknown);
  const inferred = (typeof factory === 'function' ? factory.call(dto) : {}) as Record<
    string,
    SwaggerOptions | undefined
  >;
  const prototype = dto.prototype as object;
  const decorated = listAt<string>(SWAGGER_KEY.properties, prototype).map((key) => key.slice(1));
  for (const property of new Set([...Object.keys(inferred), ...decorated])) {
    const own = Reflect.getOwnMetadata(SWAGGER_KEY.property, prototype, property) as
      SwaggerOptions | undefined;
    if (own ?? inferred[property])
      properties.set(property, {
        ...(!own && properties.get(property)),
        ...inferred[property],
        ...own,
      });
  }
  return properties;
}

/** `@ApiHideProperty` leaves this from Swagger 12 on. Before that only the CLI plugin reads it. */
export function isHiddenInSwagger(prototype: object | null, property: string): boolean {
  if (prototype === null) return false;
  if (Reflect.getOwnMetadata(SWAGGER_KEY.hidden, prototype, property)) return true;
  if (Reflect.hasOwnMetadata(SWAGGER_KEY.property, prototype, property)) return false;
  return isHiddenInSwagger(Object.getPrototypeOf(prototype) as object | null, property);
}

export interface Discriminator {
  property: string;
  subTypes: { name: string; value: Type }[];
}

/** What class-transformer does to a property on the way in, or out. */
export interface Transformation {
  /** Its key in JSON. */
  name: string;
  isExcluded: boolean;
  /** It has a `@Transform`, which may take something else than it gives. */
  isCustom: boolean;
  /** From `@Type`. */
  type?: unknown;
  /** Its `@Type` chooses a class by the other fields, so `type` cannot be known. */
  isChosen: boolean;
  discriminator?: Discriminator;
}

/** The properties that have `@Expose` on the way out. */
export function exposedPropertiesOf(dto: Type): string[] {
  const storage = defaultMetadataStorage as MetadataStorage;
  return storage.getExposedProperties(dto, TransformationType.CLASS_TO_PLAIN);
}

/** `isShown` asks for the way out. */
export function transformationOf(dto: Type, property: string, isShown = false): Transformation {
  const storage = defaultMetadataStorage as MetadataStorage;
  const way = isShown ? TransformationType.CLASS_TO_PLAIN : TransformationType.PLAIN_TO_CLASS;
  const exposed = storage.findExposeMetadata(dto, property) as
    ReturnType<MetadataStorage['findExposeMetadata']> | undefined;
  const typed = storage.findTypeMetadata(dto, property) as
    Partial<ReturnType<MetadataStorage['findTypeMetadata']>> | undefined;
  const typeFunction = typed?.typeFunction;
  const isChosen = isReadingItsArgument(typeFunction);
  return {
    name: exposed?.options.name ?? property,
    isExcluded:
      storage.getExcludedProperties(dto, way).includes(property) ||
      (storage.getStrategy(dto) === 'excludeAll' &&
        !storage.getExposedProperties(dto, way).includes(property)),
    isCustom: storage.findTransformMetadatas(dto, property, way).length > 0,
    type: isChosen ? undefined : typeFunction ? typeFunction() : (typed?.reflectedType as unknown),
    isChosen,
    discriminator: typed?.options?.discriminator,
  };
}

/** `@Type((type) => Address)` is a common way to write it, and ignores what it is given. */
function isReadingItsArgument(typeFunction?: (options: never) => unknown): boolean {
  let isRead = false;
  try {
    typeFunction?.(new Proxy({}, { get: () => void (isRead = true) }) as never);
  } catch {
    // It looked inside the object that it expected.
  }
  return isRead;
}
