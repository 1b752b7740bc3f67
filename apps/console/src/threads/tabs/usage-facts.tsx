import type { Run } from 'nest-assistant/client';
import { TimeAgo } from '../../ui/time-ago';
import { useThreadTexts } from '../texts';

export function UsageFacts({ of }: { of: Pick<Run, 'createdAt' | 'usage' | 'proposalCount'> }) {
  const texts = useThreadTexts().usage;
  const { createdAt, usage, proposalCount } = of;
  const tokens = usage.inputTokens + usage.outputTokens;
  return (
    <p className="area-facts">
      <TimeAgo at={createdAt} />
      {proposalCount > 0 && <span>{texts.proposals(proposalCount)}</span>}
      {usage.toolCalls > 0 && <span>{texts.toolCalls(usage.toolCalls)}</span>}
      {tokens > 0 && <span>{texts.tokens(tokens)}</span>}
    </p>
  );
}
