import { isDeepStrictEqual } from 'node:util';
import type { Type } from '@nestjs/common';
import {
  exposedPropertiesOf,
  isHiddenInSwagger,
  type SwaggerOptions,
  swaggerPropertiesOf,
  type Transformation,
  transformationOf,
} from './decorator-metadata.js';
import { standardSchemaOf } from './standard-schema.js';
import {
  ALLOW,
  CONDITION,
  keywordsOf,
  refusesAbsence,
  type Rule,
  rulesOf,
} from './validation-rules.js';

/** All that the decorators say of a property that a caller may give. */
export interface DtoField {
  property: string;
  /** Its key in JSON. */
  name: string;
  rules: Rule[];
  swagger: SwaggerOptions;
  transformation: Transformation;
  /** Several values of `type` come in a list, or under keys of the caller's choice. */
  container?: 'list' | 'map';
  /** Such as `String`, a DTO class or an enum. */
  type: unknown;
  isRequired: boolean;
  /** The compiler records `Object` for a union, such as `string | null`. */
  isUnion: boolean;
  /** Its initial value, if that is the same in every instance. */
  initial?: unknown;
}

const known = new WeakMap<Type, DtoField[]>();

/** A class or a constructor such as `String`, as opposed to an arrow function that gives one. */
export function isClass(value: unknown): value is Type {
  return typeof value === 'function' && value.prototype !== undefined;
}

export function isDto(type: unknown): type is Type<object> {
  return isClass(type) && !standardSchemaOf(type) && fieldsOf(type).length > 0;
}

export function hasRule({ rules }: Pick<DtoField, 'rules'>, ...names: string[]): boolean {
  return rules.some(({ name }) => names.includes(name));
}

/** Swagger gives its shape as a union or a reference, which says more than its type. */
export function isComposed({ swagger }: DtoField): boolean {
  return ['oneOf', 'anyOf', 'allOf', '$ref'].some((keyword) => keyword in swagger);
}

/** The properties that a caller may not give, and without which validation fails. */
export function unreachablePropertiesOf(dto: Type): string[] {
  const initial = instanceOf(dto);
  return [...rulesOf(dto)]
    .filter(([name, rules]) => refusesAbsence(rules) && initial.get(name) === undefined)
    .map(([name]) => name)
    .filter((name) => !fieldsOf(dto).some(({ property }) => property === name))
    .filter(
      (name) => !isComputed(dto.prototype as object, name) && !transformationOf(dto, name).isCustom,
    );
}

/** The properties that class-validator or Swagger knows, without those that are not a caller's to give. */
export function fieldsOf(dto: Type): DtoField[] {
  let fields = known.get(dto);
  if (fields === undefined) known.set(dto, (fields = readFields(dto)));
  return fields;
}

/** The same for a class that describes a result. It has read-only fields, and no write-only ones. */
export function shownFieldsOf(dto: Type): DtoField[] {
  return readFields(dto, true);
}

/** Swagger takes a type as `Item`, `[Item]`, or a function that gives either. */
export function swaggerTypeOf({ type: given }: SwaggerOptions): unknown {
  const isLazy = typeof given === 'function' && (!isClass(given) || given.name === 'type');
  return isLazy && given !== (BigInt as unknown) ? (given as () => unknown)() : given;
}

function readFields(dto: Type, isShown = false): DtoField[] {
  const allRules = rulesOf(dto);
  const documented = swaggerPropertiesOf(dto);
  const exposed = isShown ? exposedPropertiesOf(dto) : [];
  const properties = [...new Set([...allRules.keys(), ...documented.keys(), ...exposed])];
  if (properties.length === 0) return [];
  const prototype = dto.prototype as object;
  const [first, second] = [instanceOf(dto), instanceOf(dto)];
  return properties.flatMap((property): DtoField[] => {
    const rules = allRules.get(property) ?? [];
    const swagger = documented.get(property);
    const transformation = transformationOf(dto, property, isShown);
    const isOnlyShown =
      swagger?.readOnly === true ||
      isComputed(prototype, property) ||
      (hasRule({ rules }, 'isEmpty') && !hasRule({ rules }, CONDITION));
    const isHidden =
      transformation.isExcluded ||
      isHiddenInSwagger(prototype, property) ||
      (isShown ? swagger?.writeOnly === true : isOnlyShown);
    if (isHidden) return [];
    const initial = first.get(property);
    const declared = { property, rules, swagger: swagger ?? {}, transformation };
    const designType: unknown = Reflect.getMetadata('design:type', prototype, property);
    const { container, type } = contentOf(declared, designType, initial);
    const isSteady = !(initial instanceof Date) && isDeepStrictEqual(initial, second.get(property));
    return [
      {
        property,
        rules,
        swagger: declared.swagger,
        isUnion: designType === Object,
        transformation,
        container,
        type,
        name: transformation.name,
        isRequired: initial === undefined && isRequired(rules, swagger),
        initial: isSteady ? initial : undefined,
      },
    ];
  });
}

function instanceOf(dto: Type): Map<string, unknown> {
  try {
    return new Map(Object.entries(new dto() as object));
  } catch {
    // Its constructor needs arguments, so it has no initial values to show.
    return new Map();
  }
}

function isComputed(prototype: object | null, property: string): boolean {
  if (prototype === null) return false;
  const descriptor = Object.getOwnPropertyDescriptor(prototype, property);
  return descriptor
    ? descriptor.set === undefined
    : isComputed(Object.getPrototypeOf(prototype) as object | null, property);
}

/** Where the two disagree the rules win, since it is they that refuse a request. */
function isRequired(rules: Rule[], swagger: SwaggerOptions | undefined): boolean {
  if (hasRule({ rules }, CONDITION)) return false;
  if (refusesAbsence(rules)) return true;
  if (swagger === undefined)
    return rules.some(({ name, isConditional }) => name !== ALLOW && !isConditional);
  const said = swagger.selfRequired ?? swagger.required;
  return said !== false && swagger.default === undefined;
}

function contentOf(
  { rules, swagger, transformation }: Pick<DtoField, 'rules' | 'swagger' | 'transformation'>,
  designType: unknown,
  initial: unknown,
): Pick<DtoField, 'container' | 'type'> {
  const documented = swaggerTypeOf(swagger);
  const saysSomething = (type: unknown): boolean =>
    type !== undefined && !([Object, Array, Set, Map, 'array'] as unknown[]).includes(type);
  // The compiler records no type for `page = 1`.
  const initialType = initial === null ? undefined : initial?.constructor;
  const declared = designType === Object ? (initialType ?? Object) : (designType ?? initialType);
  const [held] = [documented].flat();
  // `@Type` names the innermost class, and cannot say that a list holds lists.
  const type = Array.isArray(held)
    ? held
    : [transformation.type, held, declared].find(saysSomething);
  if (declared === Map) return { container: 'map', type };
  const isList =
    declared === Array ||
    declared === Set ||
    swagger.isArray === true ||
    documented === 'array' ||
    Array.isArray(documented) ||
    rules.some((rule) => !rule.each && keywordsOf(rule).type === 'array') ||
    // `each` also passes a single value, and is often written on one.
    (!saysSomething(declared) && documented !== 'object' && rules.some(({ each }) => each));
  return { container: isList ? 'list' : undefined, type };
}
