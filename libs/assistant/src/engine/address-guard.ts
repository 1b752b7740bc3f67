// An action needs no approval, and a page that opens an address sends whatever is in it to that site.
import type { ContentPart } from '../models/index.js';
import { outcome, type ToolOutcome } from '../tools/index.js';

/** Browsers pass over these in an address. */
const IGNORED = /^[\0- ]+|[\t\n\r]/g;
/**
 * Two slashes lead to a host, whichever way they lean. These schemes need none. A space does not end
 * an address, since a browser would take what follows as a part of it.
 */
const ADDRESS =
  /(?:\b(?:https?|ftp|wss?):(?=\S)|(?:^|(?<=[=("'<])|\b[a-z][a-z\d+.-]{0,30}:)[/\\]{2}|(?:^|(?<=[=("'<]))(?:(?:javascript|vbscript):|(?:data|blob|file|mailto|sms|tel):(?=\S))).*/is;
const ESCAPED_ASCII = /%([0-7][\da-f])/gi;

const LEADS_OUTSIDE = outcome(
  'not-executed',
  'ai-tool-not-authorized',
  "Not run: it has a full address that is not in the person's message, and this conversation holds text from outside. Use a path within the application, or give the person the address as a link.",
);

/** For an action after outside text. `asked` is the person's message, whose own addresses may be used. */
export function refusalToLeave(
  input: unknown,
  asked: readonly ContentPart[],
): ToolOutcome | undefined {
  const words = asked.map((part) => ('text' in part ? part.text : '')).join('');
  const own = new Set(words.split(/\s+/).flatMap(addressIn));
  const given = textsIn(input).flatMap(addressIn);
  return given.every((address) => own.has(address)) ? undefined : LEADS_OUTSIDE;
}

/** Also one in the query of a path, to which the application might redirect. */
function addressIn(text: string): string[] {
  const plain = text
    .replace(ESCAPED_ASCII, (escaped, hex: string) =>
      escaped === '%20' ? escaped : String.fromCharCode(parseInt(hex, 16)),
    )
    .replace(IGNORED, '');
  return (plain.match(ADDRESS) ?? []).map((address) => address.replace(/[.,;!?)"'>]{1,5}$/, ''));
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) => [key, ...textsIn(each)]);
}
