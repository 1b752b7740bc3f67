import { z } from 'zod';
import {
  because,
  filledText,
  flagField,
  guardFields,
  nameField,
  textField,
} from '../../../governance/index.js';

/** It has no dot, so the id of a tool says which server it is of. */
export const SERVER_ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;

export const MAX_TOOL_DESCRIPTION_CHARS = 8000;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,100}$/;

/** These belong to HTTP or to MCP. */
const RESERVED_HEADER =
  /^(accept(-.*)?|connection|content-.*|expect|host|keep-alive|last-event-id|mcp-.*|te|trailer|transfer-encoding|upgrade)$/i;

/** An empty field of a form means none. */
const orNull = (field: z.ZodType<string, string>): z.ZodType<string | null> =>
  field.transform((text) => text || null).nullable();

const plainText = (maxChars: number): z.ZodString =>
  textField(maxChars).regex(/^[ -~]*$/, 'must be one line of ASCII');

const essentials = {
  displayName: filledText(200),
  url: filledText(2000).refine(
    (text) => URL.canParse(text),
    'must be a URL, such as https://example.com/mcp',
  ),
};

const fieldsSchema = z
  .object({
    ...essentials,
    authMode: z.enum(
      ['none', 'bearer', 'api-key', 'forward-user-token', 'oauth'],
      'must be none, bearer, api-key, forward-user-token or oauth',
    ),
    headerName: orNull(
      textField(100)
        .refine(
          (name) => name === '' || HEADER_NAME.test(name),
          'must be the name of an HTTP header',
        )
        .refine(
          (name) => !RESERVED_HEADER.test(name),
          because('not-allowed', 'is used by the protocol itself'),
        ),
    ),
    secret: plainText(8000).nullable(),
    oauthConnections: z.enum(
      ['either', 'organisation', 'person'],
      'must be either, organisation or person',
    ),
    oauthClientId: orNull(plainText(500)),
    oauthScope: orNull(plainText(2000)),
    requiredPolicy: orNull(nameField),
    isTrustedWithData: flagField,
    isEnabled: flagField,
  })
  .partial();

export type GivenServerFields = z.output<typeof fieldsSchema>;

export const newServerSchema = fieldsSchema.extend({
  id: z.string('must be dash-case, in at most 64 characters').regex(SERVER_ID),
  ...essentials,
});

export const serverChangeSchema = fieldsSchema.extend(guardFields);

export const toolChangeSchema = z.object({
  isEnabled: flagField,
  effect: z.enum(['read-only', 'mutation'], 'must be read-only or mutation'),
  descriptionOverride: orNull(textField(MAX_TOOL_DESCRIPTION_CHARS)).optional(),
  ...guardFields,
});
