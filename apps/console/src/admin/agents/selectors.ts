export function matches(selector: string, toolId: string): boolean {
  return selector.endsWith('.*') ? toolId.startsWith(selector.slice(0, -1)) : selector === toolId;
}

export function selects(selectors: readonly string[], toolId: string): boolean {
  return selectors.some((selector) => matches(selector, toolId));
}

export function parseSelectors(text: string): string[] {
  return [...new Set(text.split(/[\s,;]+/).filter(Boolean))];
}

/** A prefix that matches the tool gives way to the other tools that it matches. */
export function withoutTool(
  selectors: readonly string[],
  toolId: string,
  allIds: readonly string[],
): string[] {
  const rest = selectors.flatMap((selector) =>
    matches(selector, toolId)
      ? allIds.filter((id) => id !== toolId && matches(selector, id))
      : selector,
  );
  return [...new Set(rest)];
}

/** The application is no object, so `*` does not include it. */
export function includesType(worksOn: readonly string[], type: string): boolean {
  return worksOn.includes(type) || (type !== 'nh-system' && worksOn.includes('*'));
}
