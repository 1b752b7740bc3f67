import {
  CONVERSATIONS_VIEW as CONVERSATIONS,
  type ConversationEntity,
  IS_CURRENT,
  MESSAGES_VIEW as MESSAGES,
} from '../../conversations/index.js';
import {
  allOf,
  type Condition,
  condition,
  expression,
  query,
  type Query,
  type Selection,
} from '../../platform/index.js';

/** A chat that a search has found, and its newest message with all the words, if one has them. */
export interface Hit {
  id: string;
  messageId: string | null;
}

/** The path looks only at what was written, so the keys of the JSON, calls and the contents of files are no hits. */
function hasWords(patterns: string[]): Condition {
  const tests = patterns
    .map((pattern) => JSON.stringify(pattern))
    .map(
      (pattern) =>
        `(exists(@.parts[*] ? (@.type == "text" && @.text like_regex ${pattern})) || @.title like_regex ${pattern})`,
    );
  return condition`${MESSAGES.c.content}::jsonb @? ${`$ ? (${tests.join(' && ')})`}::text::jsonpath`;
}

/** Messages are reached only through `chats`, one chat at a time, so other people's cost nothing. */
export function hitsAmong(chats: Selection<ConversationEntity>, patterns: string[]): Query<Hit> {
  const { c } = CONVERSATIONS;
  const newestFirst = MESSAGES.where({ conversationId: c.id }, IS_CURRENT).orderBy('-sequence');
  // OFFSET keeps the test outside the sort, so that a chat's messages are read only up to the first hit.
  const messageId = expression`(
    SELECT id FROM (${newestFirst.select(['id', 'content'])} OFFSET 0) messages
    WHERE ${hasWords(patterns)} LIMIT 1)`;
  const isTitled = allOf(...patterns.map((pattern) => condition`${c.title} ~ ${pattern}`));
  // Without MATERIALIZED the messages would be searched twice: for the filter, and for the answer.
  return query`
    WITH searched AS MATERIALIZED (${chats.select(['id', 'updatedAt'], { messageId, isTitled })})
    SELECT id, message_id FROM searched WHERE message_id IS NOT NULL OR is_titled
    ORDER BY updated_at DESC, id`;
}
