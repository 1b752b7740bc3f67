// What the host's TypeORM entities say about a table's columns.
import type { ClassSerializerContextOptions, Type } from '@nestjs/common';
import type { EntityMetadata } from 'typeorm';
import { isRecord } from '../../../platform/index.js';
import { transformationOf } from '../../input/decorator-metadata.js';
import { toResultJson } from '../../results/result-json.js';
import { capitalized, wordsIn } from '../../routes/route-card.js';
import { textOf } from '../changes.js';
import { MAX_VALUE_CHARS, type Table, type Values } from './table-reader.js';

export type Column = EntityMetadata['columns'][number];

export function entitiesOf(table: Table, all: readonly EntityMetadata[]): EntityMetadata[] {
  return all.filter(
    ({ tableName, schema }) =>
      tableName === table.name && (schema ? schema === table.schema : table.isOnSearchPath),
  );
}

/** Several entities may share a table. With inheritance, the row says which of them it is. */
export function entitiesOfRow(entities: EntityMetadata[], values: Values): EntityMetadata[] {
  const own = entities.filter(
    ({ discriminatorColumn: column, discriminatorValue }) =>
      !column || values[column.databaseName] === discriminatorValue,
  );
  return own.length > 0 ? own : entities;
}

/** TypeORM sets it by itself at each write, so it says nothing about this one. */
export function isBookkeeping(column: Column): boolean {
  return column.isCreateDate || column.isUpdateDate || column.isVersion;
}

/**
 * The row's values by column, as far as a tool that returned the entity would reveal them. So
 * `select: false`, `@Exclude`, `@Transform` and `toJSON` all hold.
 */
export async function visibleValues(
  entities: readonly EntityMetadata[],
  table: Table,
  values: Values,
  options: ClassSerializerContextOptions,
): Promise<Map<string, string | null>> {
  const [visible, hidden] = [new Map<string, string | null>(), new Set<string>()];
  for (const entity of entities) {
    const json = await serialize(entity, table, values, options).catch(() => undefined);
    for (const column of entity.columns) {
      const value = column.isSelect ? valueIn(json, entity, column) : undefined;
      if (value === undefined) hidden.add(column.databaseName);
      else
        visible.set(
          column.databaseName,
          values[column.databaseName] === null ? null : textOf(value),
        );
    }
  }
  for (const name of hidden) visible.delete(name);
  return visible;
}

async function serialize(
  entity: EntityMetadata,
  table: Table,
  values: Values,
  options: ClassSerializerContextOptions,
): Promise<unknown> {
  const instance = entity.create(undefined, { fromDeserializer: true }) as object;
  for (const { name, type } of table.columns) {
    const column = entity.findColumnWithDatabaseName(name);
    if (!column?.isSelect) continue;
    const transformers = [column.transformer ?? []].flat();
    const stored = parse(values[name] ?? null, type);
    column.setEntityValue(
      instance,
      transformers.reduceRight((value, each): unknown => each.from(value), stored),
    );
  }
  return toResultJson(instance, { options });
}

/** As the driver would give it. */
function parse(text: string | null, type: string): unknown {
  if (text === null) return null;
  if (/^jsonb?$|\[\]$/.test(type)) {
    // The rules for the fields inside it cannot be applied to a part.
    if (text.length > MAX_VALUE_CHARS) return '…';
    return /^[[{]/.test(text) ? parseOrKeep(text) : text;
  }
  if (type === 'boolean') return text === 'true';
  if (/^(smallint|integer|real|double precision)$/.test(type)) return Number(text);
  return type.startsWith('timestamp') && Date.parse(text) ? new Date(text) : text;
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function valueIn(json: unknown, { target }: EntityMetadata, column: Column): unknown {
  const [property = '', ...inner] = column.propertyPath.split('.');
  const name =
    typeof target === 'function' ? transformationOf(target as Type, property).name : property;
  return [name, ...inner].reduce((value, key) => (isRecord(value) ? value[key] : undefined), json);
}

export function nameOf({ name }: EntityMetadata): string {
  return capitalized(wordsIn(name.replace(/(?<=.)Entity$/, '')));
}
