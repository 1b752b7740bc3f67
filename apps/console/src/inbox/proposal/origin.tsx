import type { Proposal } from 'nest-assistant/client';
import { Value } from '../../chat/approval/change-table';
import { useTexts } from '../../i18n/texts';
import { useAgent } from '../../shell/use-status';
import { useInboxTexts } from '../texts';

/** Who asked for a proposal and why, for a reader who has no conversation around its card. */
export function Origin({ proposal }: { proposal: Proposal }) {
  const texts = useInboxTexts().origin;
  const { locale } = useTexts();
  const { cause, agentReason } = proposal;
  const agent = useAgent(cause?.name ?? '');
  const askers = askersOf(proposal);
  const causes: Partial<Record<string, string>> = texts.causes;
  if (askers.length === 0 && !cause && !agentReason) return null;
  return (
    <dl className="approval-fields proposal-origin">
      {askers.length > 0 && (
        <div>
          <dt>{texts.askedBy}</dt>
          <dd>
            <Value text={new Intl.ListFormat(locale).format(askers)} />
          </dd>
        </div>
      )}
      {cause && (
        <div>
          <dt>{texts.cause}</dt>
          <dd>
            {causes[cause.type] ?? cause.type}
            {cause.name && ` (${cause.type === 'hand-off' ? agent.displayName : cause.name})`}
            {cause.text && (
              <>
                : <Value text={cause.text} />
              </>
            )}
          </dd>
        </div>
      )}
      {agentReason && (
        <div>
          <dt>{texts.reason}</dt>
          <dd>
            <Value text={agentReason} />
          </dd>
        </div>
      )}
    </dl>
  );
}

const ASKED_BY_PERSON = ['message', 'hand-off', 'consultation', 'mcp'];

/** An edit makes someone an initiator too, after those who asked. */
function askersOf({ initiators, history, cause }: Proposal): string[] {
  const hasAsker = ASKED_BY_PERSON.includes(cause?.type ?? '');
  const hasEdited = (id: string) =>
    history.some(({ type, actorId }) => type === 'edited' && actorId === id);
  return initiators
    .filter(({ id }, index) => (hasAsker && index === 0) || !hasEdited(id))
    .map(({ name }) => name);
}
