import { replaceStringAt, sqlOffset, type Message } from './protocol.js';
import { statementsIn } from './sql-statements.js';

const REFUSAL = `DO $$ BEGIN
  RAISE feature_not_supported USING MESSAGE = 'Embedded storage does not support COPY FROM STDIN';
END $$`;

/** PGlite cannot wait for a client's data, and exits when it has to. This makes that an SQL error. */
export function refuseCopyFromClient(message: Message): Message {
  const copiesIn = statementsIn(message, /stdin/i).some(
    (tokens) => tokens[0] === 'copy' && tokens.join(' ').includes(' from stdin'),
  );
  return copiesIn ? replaceStringAt(message, sqlOffset(message) ?? 0, REFUSAL) : message;
}
