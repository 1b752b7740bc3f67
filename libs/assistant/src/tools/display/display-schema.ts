import { z } from 'zod';
import type { JsonObject } from '../../platform/index.js';
import { isClass, shownFieldsOf } from '../input/dto-fields.js';
import { SchemaWriter } from '../input/schema-writer.js';
import {
  isZodSchema,
  standardJsonSchemaOf,
  type StandardSchema,
  standardSchemaOf,
} from '../input/standard-schema.js';
import { DATE_MARK } from './named-fields.js';

/** A tool's `display`, whichever kind of schema it was written as. */
export interface DisplaySchema {
  /** Says which fields it names. */
  shape: JsonObject;
  validate: StandardSchema['~standard']['validate'];
}

/** Throws for a schema that cannot be used, and says what to do. */
export function readDisplaySchema(given: unknown): DisplaySchema {
  const isList = Array.isArray(given) && given.length === 1;
  const item: unknown = isList ? given[0] : given;
  const standard = standardSchemaOf(item);
  if (isZodSchema(standard)) return ofZod(isList ? z.array(standard) : standard);
  if (standard && !isList)
    return { shape: standardJsonSchemaOf(standard), validate: standard['~standard'].validate };
  if (standard || !isClass(item))
    throw new Error('must be a zod 4 schema, a Standard Schema, a DTO class or [a DTO class]');
  if (shownFieldsOf(item).length === 0)
    throw new Error(
      `the class ${item.name} describes no field. Give its fields class-validator's decorators, @ApiProperty or @Expose`,
    );
  const writer = new SchemaWriter(shownFieldsOf);
  const shape = writer.finish(writer.opened(writer.ofType(given)));
  return { shape, validate: z.fromJSONSchema(shape)['~standard'].validate };
}

function ofZod(schema: z.ZodType): DisplaySchema {
  const shape = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'date') jsonSchema[DATE_MARK] = true;
    },
  });
  return { shape: shape as JsonObject, validate: schema['~standard'].validate };
}
