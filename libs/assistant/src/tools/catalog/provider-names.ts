import { sha256 } from '../../core/hash.js';

const MAX_NAME_CHARS = 64;
const SUFFIX_CHARS = 8;

function plainName(toolId: string): string {
  return toolId.replace(/[^\w-]/g, '_');
}

/** The name that providers accept for a tool. It does not depend on the order of `allIds`. */
export function providerName(toolId: string, allIds: readonly string[]): string {
  const name = plainName(toolId);
  const isShared = allIds.some((other) => other !== toolId && plainName(other) === name);
  if (name.length <= MAX_NAME_CHARS && !isShared) return name;
  const suffix = sha256(toolId).slice(0, SUFFIX_CHARS);
  return `${name.slice(0, MAX_NAME_CHARS - SUFFIX_CHARS - 1)}_${suffix}`;
}
