import { isDeepStrictEqual } from 'node:util';
import { IsInt, IsOptional } from 'class-validator';
import { type Accepts, WithStatus } from '../../http/index.js';
import { toCleanJson } from '../../platform/index.js';
import type { DeletionQuery } from '../../wire.js';
import { flagField, versionField } from './fields.js';

/** The fields of a `SaveGuard`, for the schema of a save. */
export const guardFields = { expectedVersion: versionField, isRepeatable: flagField.optional() };

/** Whether storing `wanted` as JSON would give what is stored. */
export function isStoredAs(wanted: object, stored: object): boolean {
  return isDeepStrictEqual(toCleanJson(wanted), toCleanJson(stored));
}

/** A `PUT` with `expectedVersion` 0 has created what it saved. */
export function savedOrCreated<Saved>(
  body: Record<string, unknown>,
  saved: Saved,
): WithStatus<Saved> {
  return new WithStatus(body.expectedVersion === 0 ? 201 : 200, saved);
}

export class DeletionDto implements Accepts<DeletionDto, DeletionQuery> {
  @IsOptional()
  @IsInt()
  expectedVersion?: number;
}
