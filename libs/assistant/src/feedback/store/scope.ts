import { ALWAYS, type Condition, condition, type Expression } from '../../platform/index.js';

export function scopeKeyOf(tenantId: string, divisionId: string | null): string {
  if (divisionId !== null) return `division:${divisionId}`;
  return tenantId === '' ? 'global' : `tenant:${tenantId}`;
}

/** A tenant includes its divisions. */
export function inScope(
  scopeKey: string | undefined,
  { tenantId, divisionId }: { tenantId: Expression<string>; divisionId: Expression<string | null> },
): Condition {
  if (scopeKey === undefined) return ALWAYS;
  if (scopeKey === 'global') return condition`${tenantId} = '' AND ${divisionId} IS NULL`;
  const id = scopeKey.slice(scopeKey.indexOf(':') + 1);
  return condition`${scopeKey.startsWith('tenant:') ? tenantId : divisionId} = ${id}`;
}
