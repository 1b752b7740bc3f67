import { randomBytes } from 'node:crypto';
import { Frontend, message, replaceStringAt, stringAt, type Message } from './protocol.js';

const STATEMENT = 'S';

/** Gives one connection's prepared statements names that no other connection uses. */
export class PreparedStatements {
  private readonly aliases = new Map<string, string>();

  rename(original: Message): Message {
    const offset = nameOffset(original);
    if (offset === undefined) return original;
    const name = stringAt(original.body, offset);
    if (name === '') return original;

    const alias = this.aliases.get(name) ?? `statement_${randomBytes(8).toString('hex')}`;
    this.aliases.set(name, alias);
    return replaceStringAt(original, offset, alias);
  }

  /** The request that frees them all. */
  closeAll(): Message[] {
    const closes = [...this.aliases.values()].map((alias) =>
      message(Frontend.close, `${STATEMENT}${alias}\0`),
    );
    return [...closes, message(Frontend.sync)];
  }
}

function nameOffset({ type, body }: Message): number | undefined {
  switch (type) {
    case Frontend.parse:
      return 0;
    case Frontend.bind:
      return body.indexOf(0) + 1;
    case Frontend.describe:
    case Frontend.close:
      return body.toString('latin1', 0, 1) === STATEMENT ? 1 : undefined;
    default:
      return undefined;
  }
}
