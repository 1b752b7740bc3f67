import { Backend, stringAt, type Message } from './protocol.js';
import { statementsIn } from './sql-statements.js';

/**
 * The channels that one connection listens on. The database cannot tell: its one session listens
 * for everybody. Unlike on a server, a rollback does not undo `LISTEN` or `UNLISTEN`.
 */
export class Subscriptions {
  readonly channels = new Set<string>();

  /** Follows the commands that succeeded, and says whether the session stopped listening anywhere. */
  follow(request: readonly Message[], response: readonly Message[]): boolean {
    const tags = response
      .filter(({ type }) => type === Backend.commandComplete)
      .map(({ body }) => stringAt(body, 0));
    const succeeded = tags.filter((tag) => /^((UN)?LISTEN|DISCARD ALL)$/.test(tag));
    if (succeeded.length === 0) return false;

    const commands = request
      .flatMap((message) => statementsIn(message, /listen|discard/i))
      .filter((tokens) => /^((un)?listen |discard all$)/.test(tokens.join(' ')));
    for (const [command, target = ''] of commands.slice(0, succeeded.length)) {
      if (command === 'listen') this.channels.add(unquote(target));
      else if (command === 'unlisten' && target !== '*') this.channels.delete(unquote(target));
      else this.channels.clear();
    }
    return succeeded.some((tag) => tag !== 'LISTEN');
  }
}

function unquote(name: string): string {
  return name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name;
}
