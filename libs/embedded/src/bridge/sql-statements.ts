import { sqlOffset, stringAt, type Message } from './protocol.js';

const TOKEN = new RegExp(
  [
    /--[^\n]*|\/\*[\s\S]*?\*\//, // comments
    /e'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'/, // strings
    /(\$\w*\$)[\s\S]*?\1/, // dollar-quoted strings
    /"(?:[^"]|"")*"/, // quoted names
    /[\p{L}\p{N}_$]+|\S/u, // words and signs
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'giu',
);

/**
 * The statements in a message, each as its tokens: without comments, and in lower case unless quoted.
 * Splitting is skipped unless the SQL matches `hint`.
 */
export function statementsIn(message: Message, hint: RegExp): string[][] {
  const offset = sqlOffset(message);
  const sql = offset === undefined ? '' : stringAt(message.body, offset);
  if (!hint.test(sql)) return [];

  const statements: string[][] = [[]];
  for (const [token] of sql.matchAll(TOKEN)) {
    if (token.startsWith('--') || token.startsWith('/*')) continue;
    if (token === ';') statements.push([]);
    else statements.at(-1)?.push(token.startsWith('"') ? token : token.toLowerCase());
  }
  return statements.filter((tokens) => tokens.length > 0);
}
