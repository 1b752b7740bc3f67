/** As text, since `JSON.stringify` would overflow the stack. */
export const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
