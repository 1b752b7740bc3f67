import type { AgentSummary } from 'nest-assistant/client';
import { useId } from 'react';
import { useTexts } from '../i18n/texts';

interface Props {
  agents: AgentSummary[];
  value: string;
  onChange: (agentId: string) => void;
}

export function AgentChoice({ agents, value, onChange }: Props) {
  const name = useId();
  return (
    <div className="agent-choice" role="radiogroup" aria-label={useTexts().chat.agent}>
      {agents.map(({ id, displayName, description }) => (
        <label key={id}>
          <input type="radio" name={name} checked={id === value} onChange={() => onChange(id)} />
          <strong>
            <bdi>{displayName}</bdi>
          </strong>
          {description && <span dir="auto">{description}</span>}
        </label>
      ))}
    </div>
  );
}
