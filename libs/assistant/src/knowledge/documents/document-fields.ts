// What a document may hold, whether it comes from an administrator or from the host's code.
import { z } from 'zod';
import { because, textField } from '../../governance/index.js';
import { cleanText, isLongerThan, toSingleLine } from '../../platform/index.js';

export const MAX_TEXT_CHARS = 1_000_000;
const MAX_ID_CHARS = 256;
const MAX_TITLE_CHARS = 500;
const MAX_LINK_CHARS = 2000;

/** An address cannot hold `.` or `..` as a segment, so no route could reach such a document. */
export function isDocumentId(id: string): boolean {
  return !/^\.{0,2}$/.test(id) && !isLongerThan(id, MAX_ID_CHARS) && id === cleanText(id);
}

/** A browser takes `//host` and `/\host` for another site, and first drops tabs and line ends. */
function isLink(link: string): boolean {
  if (/\p{Cc}/u.test(link)) return false;
  return /^\/(?![/\\])/.test(link) || (/^https?:\/\//i.test(link) && URL.canParse(link));
}

export const idField = z
  .union([z.string(), z.number(), z.bigint()], 'must be text')
  .transform(String)
  .refine(
    isDocumentId,
    because(
      'invalid',
      `must be well-formed text of 1 to ${MAX_ID_CHARS} characters, other than "." and ".."`,
    ),
  );

export const contentSchema = z.object({
  title: textField(MAX_TITLE_CHARS).overwrite(toSingleLine),
  text: textField(MAX_TEXT_CHARS),
  link: textField(MAX_LINK_CHARS)
    .refine(
      (link) => link === '' || isLink(link),
      because('invalid', 'must be a path that starts with one slash, or an http(s) URL'),
    )
    .nullish(),
});
